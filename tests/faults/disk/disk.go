// Package disk puts Brimline's folder on a small disk that a test can fill or make read-only.
package disk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"brimline/tests/harness"
)

// Disk is a tmpfs in a mount namespace of its own, which a shell keeps alive.
type Disk struct {
	home    *harness.Home
	root    string // as seen from outside the namespace
	orders  io.Writer
	replies *bufio.Reader
}

// Mount gives a home that has no data folder yet one on a disk of 2 MiB.
func Mount(h *harness.Home) *Disk {
	h.T.Helper()
	if runtime.GOOS != "linux" {
		h.T.Skip("skipped: only Linux has mount namespaces")
	}
	harness.Must(h.T, os.Mkdir(h.Path("disk"), 0o700))
	shell := h.Command(context.Background(), harness.Tool(h.T, "unshare"), "--user", "--map-root-user", "--mount", "sh")
	orders, inErr := shell.StdinPipe()
	replies, outErr := shell.StdoutPipe()
	harness.Must(h.T, errors.Join(inErr, outErr, shell.Start()))
	h.T.Cleanup(func() {
		_ = orders.Close()
		_ = shell.Wait()
	})
	d := &Disk{
		home:    h,
		root:    fmt.Sprintf("/proc/%d/root%s", shell.Process.Pid, h.Path("disk")),
		orders:  orders,
		replies: bufio.NewReader(replies),
	}
	if err := d.mount("-t tmpfs -o size=2m small"); err != nil {
		harness.Missing(h.T, "no mount namespace can be made here: "+err.Error())
	}
	harness.Must(h.T, os.MkdirAll(filepath.Dir(h.Data()), 0o700))
	harness.Must(h.T, os.Mkdir(d.root+"/data", 0o700))
	// Inside the namespace the disk covers the second link, which leads the test itself there from outside.
	harness.Must(h.T, os.Symlink(h.Path("disk/data"), h.Data()))
	harness.Must(h.T, os.Symlink(d.root+"/data", h.Path("disk/data")))
	// SQLite resolves links itself, and so finds the disk only from inside the namespace. A second user namespace
	// gives programs their own user id back.
	h.Launcher = []string{
		harness.Tool(h.T, "nsenter"), fmt.Sprint("--target=", shell.Process.Pid), "--user", "--mount",
		"--preserve-credentials", harness.Tool(h.T, "unshare"), "--wd=" + h.Dir,
		fmt.Sprint("--map-user=", os.Getuid()), fmt.Sprint("--map-group=", os.Getgid()),
	}
	return d
}

func (d *Disk) mount(options string) error {
	fmt.Fprintf(d.orders, "echo $(mount %s disk 2>&1)\n", options)
	said, err := d.replies.ReadString('\n')
	said = strings.TrimSpace(said)
	if said != "" {
		return errors.New(said)
	}
	return err
}

// Fill leaves no room, and returns what makes room again.
func (d *Disk) Fill() (mend func()) {
	d.home.T.Helper()
	filler := d.root + "/filler"
	if err := os.WriteFile(filler, make([]byte, 3<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.home.T.Fatalf("filling the disk: %v", err)
	}
	return func() { harness.Must(d.home.T, os.Remove(filler)) }
}

// Freeze makes the disk read-only, and returns what makes it writable again.
func (d *Disk) Freeze() (mend func()) {
	d.home.T.Helper()
	// It fails while a file is open for writing.
	harness.Eventually(d.home.T, "a read-only mount", func() bool { return d.mount("-o remount,bind,ro") == nil })
	return func() { harness.Must(d.home.T, d.mount("-o remount,bind,rw")) }
}
