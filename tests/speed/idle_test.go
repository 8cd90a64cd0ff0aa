package speed

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

var idleTime = flag.Duration(
	"idle",
	5*time.Minute,
	"how long to watch the idle app; 5 minutes take in one round of readings",
)

// idle watches a running app, and a `status --watch` beside it, once they have settled. It needs Linux's /proc.
func idle(b *testing.B, app, watch *harness.Process) {
	const settling = 20 * time.Second
	time.Sleep(settling)
	if app.Exited() || watch.Exited() {
		b.Fatal(app.Output(), watch.Output())
	}
	pid := app.Cmd.Process.Pid
	cpuBefore := cpuTime(pid)
	readBefore := procField(pid, "io", "rchar:")
	watchBefore := cpuTime(watch.Cmd.Process.Pid)
	for until := time.Now().Add(*idleTime); b.Loop(); {
		time.Sleep(time.Until(until))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(cpuTime(pid)-cpuBefore)/float64(*idleTime), "%core")
	b.ReportMetric(100*float64(cpuTime(watch.Cmd.Process.Pid)-watchBefore)/float64(*idleTime), "%core-watch")
	b.ReportMetric(procField(pid, "status", "VmRSS:")/1024, "MB")
	b.ReportMetric((procField(pid, "io", "rchar:")-readBefore)/1024/idleTime.Minutes(), "kB-read/min")
}

func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		data, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(data), " ")
		nanoseconds, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

func procField(pid int, file, name string) (value float64) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), name)
	_, _ = fmt.Sscan(rest, &value)
	return value
}

// sessionBus starts a private bus for the menu-bar app, and returns the variable that names it.
func sessionBus(h *harness.Home) string {
	address := "unix:path=" + h.Path("bus")
	h.Write("bus.conf", `<busconfig><type>session</type><listen>`+address+`</listen><policy context="default">`+
		`<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	bus := harness.Background(
		h.T,
		h.Command(
			h.T.Context(),
			harness.Tool(h.T, "dbus-daemon"),
			"--config-file",
			h.Path("bus.conf"),
			"--nofork",
			"--print-address",
		),
	)
	harness.Eventually(h.T, "the bus", func() bool { return strings.Contains(bus.Output(), "guid=") })
	return "DBUS_SESSION_BUS_ADDRESS=" + address
}
