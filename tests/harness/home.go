package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Home is a made-up user. Programs run in it inherit nothing from the test's environment.
type Home struct {
	T   testing.TB
	Dir string
	Env []string
	// Providers answers every HTTPS request, so that none can leave the machine.
	Providers *StandIn
	// Launcher, if set, is a command through which every program of this home is started.
	Launcher []string
}

// NewHome returns an empty home. Its PATH has its own bin folder, which Install fills, and BasicPrograms.
func NewHome(t testing.TB) *Home {
	t.Helper()
	Must(t, leaveTerminal())
	dir, err := filepath.EvalSymlinks(TempDir(t))
	Must(t, err)
	h := &Home{T: t, Dir: dir, Providers: NewStandIn(t)}
	path := h.Path("bin") + ":" + BasicPrograms(t)
	own := []string{"HOME=" + dir, "PATH=" + path, "TZ=UTC", "BRIMLINE_HOME=" + h.Data()}
	h.Env = slices.Concat(own, h.Providers.Env())
	if runtime.GOOS == "darwin" {
		h.InstallAppleTools()
	}
	return h
}

// TempDir is t.TempDir for programs whose children may write once more after the test has ended.
func TempDir(t testing.TB) string {
	dir := t.TempDir()
	removeAtEnd(t, dir)
	return dir
}

func removeAtEnd(t testing.TB, dir string) {
	t.Cleanup(func() { Eventually(t, dir+" to go", func() bool { return os.RemoveAll(dir) == nil }) })
}

// AtMidday moves the home to the zone of Midday.
func (h *Home) AtMidday() *Home { return h.With("TZ=" + Midday.String()) }

// Midday is the zone in which the tests began between 12:00 and 13:00, so that neither midnight nor the morning comes
// during one.
var Midday = func() *time.Location {
	hours := 12 - time.Now().UTC().Hour()
	return time.FixedZone(fmt.Sprintf("Etc/GMT%+d", -hours), hours*3600) // these names count westwards
}()

// With returns the same home with more variables set.
func (h *Home) With(env ...string) *Home {
	changed := *h
	changed.Env = slices.Concat(h.Env, env)
	return &changed
}

// Path gives the location of a file in the home.
func (h *Home) Path(name ...string) string {
	return filepath.Join(append([]string{h.Dir}, name...)...)
}

// Data gives the location of a file in Brimline's folder.
func (h *Home) Data(name ...string) string {
	return filepath.Join(append([]string{h.Dir, ".local/share/brimline"}, name...)...)
}

// Write replaces a file, named in full or from the home, and creates its folder.
func (h *Home) Write(name, content string) {
	h.T.Helper()
	path := h.resolve(name)
	Must(h.T, os.MkdirAll(filepath.Dir(path), 0o700))
	// A child forked meanwhile would hold the file open, and a script that is open for writing cannot be started.
	syscall.ForkLock.RLock()
	err := os.WriteFile(path+".new", []byte(content), 0o600)
	syscall.ForkLock.RUnlock()
	Must(h.T, err)
	Must(h.T, os.Rename(path+".new", path))
}

// Read returns the content of a file, named in full or from the home.
func (h *Home) Read(name string) string {
	h.T.Helper()
	data, err := os.ReadFile(h.resolve(name))
	Must(h.T, err)
	return string(data)
}

func (h *Home) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return h.Path(name)
}

// Configure replaces config.json.
func (h *Home) Configure(settings string) { h.Write(h.Data("config.json"), settings) }

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Command prepares any program to run in the home.
func (h *Home) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	words := slices.Concat(h.Launcher, []string{program}, args)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	// With no Env at all a program would inherit the test's, and with it the user's own home.
	cmd.Env = h.Env
	if len(h.Env) == 0 {
		cmd.Env = []string{"HOME=" + h.Dir}
	}
	cmd.Dir = h.Dir
	return cmd
}

// Exec runs any program to its end.
func (h *Home) Exec(stdin, program string, args ...string) Result {
	h.T.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := h.Command(ctx, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || (err != nil && !exited) {
		h.T.Fatalf("%s %q: %v\n%s%s", program, args, err, &stdout, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Run runs Brimline to its end.
func (h *Home) Run(args ...string) Result {
	h.T.Helper()
	return h.Pipe("", args...)
}

// Pipe is Run with standard input.
func (h *Home) Pipe(stdin string, args ...string) Result {
	h.T.Helper()
	return h.Exec(stdin, Executable(h.T), args...)
}

// Expect is Run that ends the test on any other exit code.
func (h *Home) Expect(code int, args ...string) Result {
	h.T.Helper()
	result := h.Run(args...)
	if result.Code != code {
		h.T.Fatalf("brimline %q: exit %d, want %d\n%s%s", args, result.Code, code, result.Stdout, result.Stderr)
	}
	return result
}

// OK returns the output of a command that must succeed.
func (h *Home) OK(args ...string) string {
	h.T.Helper()
	return h.Expect(0, args...).Stdout
}
