package install

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bitrise-io/go-plist"

	"brimline/tests/harness"
)

// newMacUser has stand-ins for Apple's tools, and for the compiler, which needs Apple's frameworks.
func newMacUser(t *testing.T) user {
	u := newUser(t).withGo()
	u.standIn("uname", "echo Darwin")
	u.standIn("go", fmt.Sprintf(`[ "$1" = build ] || %[3]s
echo "built for ${GOARCH:-the host} with cgo $CGO_ENABLED" >>%[1]s/calls
cp '%[2]s' "$5"`, u.outside, harness.Executable(t), u.realGo()))
	for _, name := range []string{"xcode-select", "clang", "codesign", "open", "lsof"} {
		u.standIn(name, "")
	}
	return u
}

func TestTheMacBranchBuildsABundle(t *testing.T) {
	t.Parallel()
	u := newMacUser(t)
	bundle := u.Path("Applications/Brimline.app")
	u.Write(bundle+"/Contents/left-by-an-older-version", "")
	u.must(script(t, "install.sh"))
	harness.Contains(t, u.calls(), "built for the host with cgo 1", "codesign --force --sign - ", "open "+bundle)

	var info struct {
		CFBundleExecutable, CFBundleIconFile, CFBundleIdentifier, CFBundlePackageType, CFBundleVersion string
		NSLocalNetworkUsageDescription                                                                 string
		LSUIElement, NSAppSleepDisabled                                                                bool
	}
	_, err := plist.Unmarshal([]byte(u.Read(bundle+"/Contents/Info.plist")), &info)
	harness.Must(t, err)
	if !info.LSUIElement || !info.NSAppSleepDisabled || info.CFBundlePackageType != "APPL" ||
		info.CFBundleIdentifier != "local.brimline" || info.NSLocalNetworkUsageDescription == "" ||
		strings.Count(info.CFBundleVersion, ".") != 2 ||
		strings.Trim(info.CFBundleVersion, "0123456789.") != "" {
		t.Errorf("%+v", info)
	}
	target, _ := os.Readlink(u.command())
	if target != filepath.Join(bundle, "Contents/MacOS", info.CFBundleExecutable) {
		t.Errorf("the command links to %q", target)
	}
	u.must(u.command(), "--version")
	harness.Lacks(t, strings.Join(u.files(), "\n"), "older-version", ".app.", ".desktop")
	harness.Contains(t, u.Read(".local/share/man/man1/brimline-status.1"), "brimline status")

	icns := u.Read(filepath.Join(bundle, "Contents/Resources", info.CFBundleIconFile))

	u.Write("Library/Application Support/Brimline/config.json", "{}")
	daemon := harness.Background(t, u.Command(t.Context(), u.command(), "daemon"))
	harness.Eventually(t, "the daemon", func() bool { return exists(u.Data("usage.json")) })
	u.standIn("lsof", fmt.Sprintf("[ ! -e /proc/%[1]d/exe ] || echo %[1]d", daemon.Cmd.Process.Pid))
	u.standIn("ps", `tr '\0' ' ' <"/proc/$4/cmdline"`)
	u.must(script(t, "uninstall.sh"), "--purge")
	code := daemon.Wait(t)
	if code != 0 {
		t.Errorf("the daemon ended with %d", code)
	}
	// The executable is a Linux one, and keeps its folder where Linux does.
	harness.Must(t, os.RemoveAll(u.Data()))
	left := u.files()
	if len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	u.expectIcon(t, icns)
}

// expectIcon checks the sizes that libicns knows.
func (u user) expectIcon(t *testing.T, icns string) {
	u.Write("app.icns", icns)
	u.must(harness.Tool(t, "icns2png"), "-x", "app.icns")
	for _, side := range []int{256, 512, 1024} {
		picture, err := png.Decode(strings.NewReader(u.Read(fmt.Sprintf("app_%[1]dx%[1]dx32.png", side))))
		harness.Must(t, err)
		_, _, _, corner := picture.At(0, 0).RGBA()
		red, _, blue, _ := picture.At(side/2, side/2).RGBA()
		if corner != 0 || red>>8 != 0x2b || blue>>8 != 0xe0 {
			t.Errorf("at %d pixels the corner is %x and the centre %x, %x", side, corner, red, blue)
		}
	}
}

func TestAMissingToolIsNamed(t *testing.T) {
	t.Parallel()
	for tool, want := range map[string]string{
		"xcode-select": "xcode-select --install",
		"codesign":     "codesign was not found",
	} {
		u := newMacUser(t)
		harness.Must(t, os.Remove(filepath.Join(u.outside, "bin", tool)))
		result := u.Exec("", script(t, "install.sh"))
		if result.Code != 1 || !strings.Contains(result.Stderr, want) ||
			len(u.files()) > 0 {
			t.Errorf("without %s: %+v, and wrote %q", tool, result, u.files())
		}
	}
}
