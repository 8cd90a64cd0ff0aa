package host

import "golang.org/x/sys/unix"

func lookUpProcess(pid int) (processInfo, bool) {
	const zombie = 5 // SZOMB in <sys/proc.h>
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || info.Proc.P_stat == zombie {
		return processInfo{}, false
	}
	return processInfo{
		Process: Process{PID: pid, Started: info.Proc.P_starttime.Nano()},
		parent:  int(info.Eproc.Ppid),
		name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, true
}
