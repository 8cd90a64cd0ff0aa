package sources_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/tests/harness"
)

// sshLink is an OpenSSH server on loopback whose one user lives in a test's home.
type sshLink struct {
	moved   atomic.Int64 // bytes, both ways, with ssh's own
	offline atomic.Bool
	// stallAfter stops the server's side once that many bytes have moved, and sets stalled.
	stallAfter atomic.Int64
	stalled    atomic.Bool
}

type counted struct {
	io.Writer
	link *sshLink
}

func (c counted) Write(p []byte) (int, error) {
	moved := c.link.moved.Add(int64(len(p)))
	limit := c.link.stallAfter.Load()
	if limit > 0 && moved > limit {
		c.link.stalled.Store(true)
		for c.link.stallAfter.Load() > 0 {
			time.Sleep(10 * time.Millisecond)
		}
		return 0, io.ErrClosedPipe
	}
	return c.Writer.Write(p)
}

// asUser runs a program as the home's user, who exists only in namespaces of the program's own.
func asUser(h *harness.Home, program ...string) *exec.Cmd {
	const enter = `mount --bind "$0" /etc/passwd && exec unshare --map-user=1000 --map-group=1000 "$@"`
	return h.Command(
		context.Background(),
		"unshare",
		append([]string{"-rm", "sh", "-c", enter, h.Path(".passwd")}, program...)...)
}

func needNamespaces(h *harness.Home) {
	h.Write(".passwd", "dev:x:1000:1000::"+h.Dir+":/bin/sh\n")
	if out, err := asUser(h, "true").CombinedOutput(); err != nil {
		harness.Missing(h.T, "no user namespaces: "+string(out))
	}
}

// serveSSH makes `ssh NAME` in one home lead to the other.
func serveSSH(t *testing.T, from, to *harness.Home, name string) *sshLink {
	sshd := "/usr/sbin/sshd"
	if !host.Exists(sshd) {
		sshd = harness.Tool(t, filepath.Join(harness.Root(t), ".tools/bin/sshd"))
	}
	needNamespaces(to)
	keys := t.TempDir()
	for _, key := range []string{"host", "user"} {
		to.Exec(
			"",
			harness.Tool(t, "ssh-keygen"),
			"-q",
			"-t",
			"ed25519",
			"-N",
			"",
			"-C",
			"test",
			"-f",
			filepath.Join(keys, key),
		)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	to.Write(keys+"/known", name+" "+to.Read(keys+"/host.pub"))
	to.Write(
		keys+"/sshd_config",
		fmt.Sprintf(
			"HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/user.pub\nStrictModes no\nUsePAM no\n"+
				"PasswordAuthentication no\nSetEnv %s\n",
			keys,
			strings.Join(to.Env, " "),
		),
	)
	to.Write(
		keys+"/ssh_config",
		fmt.Sprintf(
			"Host %[2]s\nHostName 127.0.0.1\nPort %[3]d\nUser dev\nHostKeyAlias %[2]s\nIdentityFile %[1]s/user\n"+
				"IdentitiesOnly yes\n"+
				"UserKnownHostsFile %[1]s/known\nGlobalKnownHostsFile none\nBatchMode yes\n",
			keys,
			name,
			listener.Addr().(*net.TCPAddr).Port,
		),
	)
	// ssh would look for its settings in the real user's home.
	install(from, "ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s/ssh_config \"$@\"\n", harness.Tool(t, "ssh"), keys))

	link := &sshLink{}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go link.serve(conn, asUser(to, sshd, "-i", "-f", keys+"/sshd_config", "-E", keys+"/log"))
		}
	}()
	return link
}

// serve runs sshd for one connection, as inetd does.
func (l *sshLink) serve(conn net.Conn, sshd *exec.Cmd) {
	defer func() { _ = conn.Close() }()
	if l.offline.Load() {
		return
	}
	in, _ := sshd.StdinPipe()
	out, _ := sshd.StdoutPipe()
	if sshd.Start() != nil {
		return
	}
	go func() {
		_, _ = io.Copy(counted{in, l}, conn)
		_ = in.Close()
	}()
	_, _ = io.Copy(counted{conn, l}, out)
	_ = out.Close()
	_ = sshd.Wait()
}

func TestTwoHomesOverSSHGiveTheTotalsOfOne(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 10)
	devbox := signedIn(t, "dev", 10)
	both := signedIn(t, "dev", 10)
	link := serveSSH(t, laptop, devbox, "devbox")
	serveSSH(t, devbox, laptop, "laptop")
	const year = 365 * 24 * time.Hour
	logRequests("laptop", 500, year, laptop, both)
	logRequests("devbox", 22_000, year, devbox, both) // more than one document holds
	logRequests("copied", 300, year, laptop, devbox, both)
	sameTotals := func(h *harness.Home) {
		t.Helper()
		both.OK("refresh")
		rows := []string{"spend", "--days", "400", "--by", "day,account,project,model", "--csv"}
		got := h.OK(rows...)
		want := both.OK(rows...)
		if got != want {
			t.Fatalf(
				"the totals differ from those of one home with all the logs:\n%.600s\nwant\n%.600s\n%s",
				got,
				want,
				h.OK("sources", "list"),
			)
		}
	}

	laptop.Configure(`{"sources": {"devbox": {"command": ["ssh", "devbox", "brimline", "export"]}}}`)
	devbox.OK("refresh")
	link.stallAfter.Store(1_250_000)
	first := laptop.Start("refresh")
	harness.Eventually(t, "the transfer to stall", link.stalled.Load)
	first.Signal(syscall.SIGKILL)
	link.stallAfter.Store(0)
	link.moved.Store(0)
	laptop.OK("refresh")
	sameTotals(laptop)
	moved := link.moved.Load()
	if moved > 400_000 {
		t.Errorf("after the kill, %d bytes moved: the first document was sent again", moved)
	}
	expectMachines(laptop, map[string]int64{"this machine": 800, "devbox": 22_000})

	link.moved.Store(0)
	laptop.OK("refresh")
	t.Logf("a sync with nothing new moved %d bytes", link.moved.Load())
	moved = link.moved.Load()
	if moved == 0 || moved >= 10_000 {
		t.Errorf("a sync with nothing new moved %d bytes", moved)
	}

	link.offline.Store(true)
	logRequests("offline", 200, 24*time.Hour, devbox, both)
	harness.Contains(t, laptop.Expect(0, "refresh").Stderr, "The source devbox failed: it ended with status 255")
	harness.Contains(t, laptop.OK("spend"), "The source devbox failed")
	expectMachines(laptop, map[string]int64{"this machine": 800, "devbox": 22_000})
	link.offline.Store(false)
	laptop.OK("refresh")
	sameTotals(laptop)

	harness.Contains(
		t,
		devbox.OK("sources", "add", "laptop", "ssh", "laptop", "brimline", "export"),
		"Read just now: claude",
	)
	laptop.OK("refresh")
	sameTotals(devbox)
	sameTotals(laptop)
	expectMachines(devbox, map[string]int64{"this machine": 22_500, "laptop": 500})
	got := lanes(laptop)
	if len(got) != 1 {
		t.Errorf("one account on two machines is shown as %v", got)
	}

	harness.Must(t, os.Truncate(laptop.Data("ledger/ledger.db"), 40))
	laptop.OK("refresh")
	sameTotals(laptop)
	laptop.OK("sources", "remove", "devbox")
	expectMachines(laptop, map[string]int64{"this machine": 800})
	harness.Lacks(t, laptop.OK("spend", "--by", "machine")+laptop.Read(laptop.Data("config.json")), "devbox")
}
