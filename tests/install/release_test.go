//go:build release

package install

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// clone fetches the last commit from a git URL.
func (u user) clone(t *testing.T) string {
	dir := filepath.Join(u.outside, "checkout")
	u.Write(filepath.Join(u.outside, "gitconfig"), "[safe]\ndirectory = *\n")
	u.Home = u.With("GIT_CONFIG_GLOBAL=" + filepath.Join(u.outside, "gitconfig"))
	u.must(harness.Tool(t, "git"), "clone", "-q", "--depth=1", "file://"+harness.Root(t), dir)
	return dir
}

// compile is must with no deadline, since a cold build cache takes minutes.
func (u user) compile(program string, args ...string) {
	if out, err := u.Command(u.T.Context(), program, args...).CombinedOutput(); err != nil {
		u.T.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// doesTheJob runs the demo, takes a reading, and asks for it over MCP.
func (u user) doesTheJob(t *testing.T, brimline string) {
	harness.Contains(t, strings.ToLower(u.must(brimline, "demo")), "sample", "claude")
	u.SignInClaude(".claude", "solo", harness.Tomorrow())
	u.ServeClaude(
		map[string]http.HandlerFunc{
			"solo": harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(41, 72*time.Hour)),
		},
	)
	harness.Contains(t, u.must(brimline, "refresh"), "41%")
	harness.Contains(t, u.Exec(askStatus, brimline, "mcp").Stdout, `"usedPercent":41`)
}

func TestReleaseFromAGitURL(t *testing.T) {
	u := newUser(t).withGo()
	checkout := u.clone(t)
	u.compile(checkout + "/scripts/install.sh")
	u.must("rm", "-rf", checkout)
	u.doesTheJob(t, u.command())
}

func TestReleasePackages(t *testing.T) {
	builder := newUser(t).withGo()
	builder.standIn("nfpm", `exec '`+harness.Tool(t, "nfpm")+`' "$@"`)
	checkout := builder.clone(t)
	builder.must("git", "-C", checkout, "tag", "v9.8.7")
	builder.must("git", "-C", checkout, "remote", "set-url", "origin", "https://github.com/owner/name")
	builder.compile(checkout + "/scripts/release.sh")
	dist := checkout + "/dist"
	prefix := dist + "/brimline_9.8.7_"

	sums := exec.Command("sha256sum", "--check", "checksums.txt")
	sums.Dir = dist
	if out, err := sums.CombinedOutput(); err != nil || strings.Count(string(out), ": OK") != 6 {
		t.Errorf("%v\n%s", err, out)
	}
	t.Run("formula", func(t *testing.T) {
		formula := builder.Read(dist + "/brimline.rb")
		harness.Contains(
			t,
			formula,
			`url "https://github.com/owner/name/releases/download/v9.8.7/brimline_9.8.7_source.tar.gz"`,
			fmt.Sprintf(
				`sha256 "%x"`,
				sha256.Sum256([]byte(builder.Read(prefix+"source.tar.gz"))),
			),
			"Repository=owner/name",
			`"bundle", app`,
		)
		harness.Lacks(t, formula, "@")
	})
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		t.Run("archive "+arch, func(t *testing.T) {
			u := newUser(t)
			u.must("tar", "-xzf", prefix+"linux_"+arch+".tar.gz", "-C", u.outside, "--strip-components=1")
			expectStatic(t, u.outside+"/bin/brimline", machine)
			if arch == runtime.GOARCH {
				harness.Contains(t, u.must(u.outside+"/install.sh"), "9.8.7")
				u.doesTheJob(t, u.command())
				u.must(u.outside+"/uninstall.sh", "--purge")
				harness.Lacks(t, strings.Join(u.files(), "\n"), "brimline")
			}
		})
		t.Run("deb "+arch, func(t *testing.T) {
			u := newUser(t)
			dpkg := harness.Tool(t, "dpkg-deb")
			deb := prefix + arch + ".deb"
			harness.Contains(t, u.must(dpkg, "--field", deb), "Architecture: "+arch, "Version: 9.8.7\n")
			harness.Contains(
				t,
				u.must(dpkg, "--contents", deb),
				"/usr/share/man/man1/brimline.1.gz",
				"/usr/share/zsh/vendor-completions/_brimline",
				"/usr/share/bash-completion/completions/brimline",
				"/usr/share/applications/brimline.desktop",
				"/apps/brimline.svg",
			)
			u.must(dpkg, "--extract", deb, u.outside+"/root")
			expectStatic(t, u.outside+"/root/usr/bin/brimline", machine)
			if arch == runtime.GOARCH {
				u.doesTheJob(t, u.outside+"/root/usr/bin/brimline")
			}
		})
	}
}

func expectStatic(t *testing.T, path string, machine elf.Machine) {
	file, err := elf.Open(path)
	harness.Must(t, err)
	defer func() { _ = file.Close() }()
	libraries, _ := file.ImportedLibraries()
	if file.Machine != machine || len(libraries) > 0 {
		t.Errorf("%s is for %v, and needs %q", path, file.Machine, libraries)
	}
}
