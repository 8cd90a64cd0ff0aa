package host

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"
)

// powerInterval is how often Linux is asked whether the machine is on mains power.
const powerInterval = 30 * time.Second

// KeepAwake keeps the machine from going to sleep by itself while it is on mains power, until ctx or this process
// ends. A machine that lacks the program, or refuses the request, sleeps as usual.
func (h Host) KeepAwake(ctx context.Context, why string) {
	pid := strconv.Itoa(os.Getpid())
	if h.OS == MacOS {
		// With -s, caffeinate itself gives way on battery power.
		caffeinate := Command{Path: h.SystemPath("/usr/bin/caffeinate"), Args: []string{"-s", "-w", pid}}
		_, _ = h.Run(ctx, caffeinate)
		return
	}
	inhibit, installed := h.FindProgram("systemd-inhibit")
	if !installed {
		return
	}
	power := os.DirFS(h.SystemPath("/sys/class/power_supply"))
	awaitPower := func(ctx context.Context, battery bool) {
		for onBattery(power) != battery && Sleep(ctx, powerInterval) {
			continue
		}
	}
	for ctx.Err() == nil {
		awaitPower(ctx, false)
		onMains, unplugged := context.WithCancel(ctx)
		go func() {
			awaitPower(onMains, true)
			unplugged()
		}()
		// GNOME suspends an idle machine unless "sleep" is blocked too.
		untilExit := []string{"tail", "--pid=" + pid, "-f", os.DevNull}
		args := append([]string{"--what=idle:sleep", "--who=Brimline", "--why=" + why}, untilExit...)
		_, _ = h.Run(onMains, Command{Path: inhibit, Args: args, Env: h.Environ})
		<-onMains.Done()
	}
}

// onBattery reads Linux's power supplies. The batteries of devices, such as a mouse, do not count.
func onBattery(supplies fs.FS) bool {
	entries, _ := fs.ReadDir(supplies, ".")
	for _, supply := range entries {
		read := func(name string) string {
			value, _ := fs.ReadFile(supplies, path.Join(supply.Name(), name))
			return strings.TrimSpace(string(value))
		}
		if read("status") == "Discharging" && read("scope") != "Device" {
			return true
		}
	}
	return false
}
