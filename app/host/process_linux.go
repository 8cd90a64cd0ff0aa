package host

import (
	"os"
	"strconv"
	"strings"
)

// lookUpProcess reads "PID (NAME) STATE PARENT ...", in which the name may hold spaces and brackets. See proc(5).
func lookUpProcess(pid int) (processInfo, bool) {
	const stateField, parentField, startField = 0, 1, 19
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // A process that has ended has no file.
	_, line, _ := strings.Cut(string(data), "(")
	nameEnd := strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[nameEnd+1:])
	if nameEnd < 0 || len(fields) <= startField || fields[stateField] == "Z" {
		return processInfo{}, false
	}
	parent, _ := strconv.Atoi(fields[parentField])
	started, _ := strconv.ParseInt(fields[startField], 10, 64)
	return processInfo{Process: Process{PID: pid, Started: started}, parent: parent, name: line[:nameEnd]}, true
}
