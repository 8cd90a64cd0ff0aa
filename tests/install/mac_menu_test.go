package install

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

var (
	macApp      = flag.String("mac-app", "", "on a Mac, the installed Brimline.app whose menu to open")
	macPictures = flag.String("mac-pictures", "", "the folder for pictures of that menu")
)

func signInAtAWeekOf62(h *harness.Home) {
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.ServeClaude(
		map[string]http.HandlerFunc{
			"dev": harness.ClaudeReply(harness.Used(37, 2*time.Hour), harness.Used(62, 100*time.Hour)),
		},
	)
	h.Write(h.Data("page.json"), `{"version": 1, "welcomed": true}`) // no browser in the pictures
}

func TestTheMacMenu(t *testing.T) {
	if *macApp == "" {
		t.Skip("skipped: it takes over a Mac's screen, so only the macOS workflow asks for it")
	}
	h := harness.NewHome(t).WithPath("/usr/bin", "/usr/sbin") // this test alone drives the real desktop
	signInAtAWeekOf62(h)
	result := h.Exec("", script(t, "screenshots/mac.sh"), *macApp, *macPictures, "Week 62% used")
	if result.Code != 0 {
		t.Errorf("exit %d\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
}

func TestTheMacScriptChecksTheMenuAndTidiesUp(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "the script sleeps")
	for text, code := range map[string]int{"Week 62% used": 0, "Week 63% used": 1} {
		u := newUser(t)
		u.Home = u.With("BRIMLINE_HOME=" + u.Data())
		signInAtAWeekOf62(u.Home)
		app := u.Path("Brimline.app")
		harness.Must(t, os.MkdirAll(app+"/Contents/MacOS", 0o700))
		harness.Must(t, os.Symlink(harness.Executable(t), app+"/Contents/MacOS/brimline"))
		// The app is a daemon that gets only the variables that `open` is told to pass, and its menu is its cache.
		u.standIn(
			"open",
			`env -i "$3" "$5" "$7" "$9" "${10}/Contents/MacOS/brimline" daemon >/dev/null 2>&1 & echo $! >pid`,
		)
		u.standIn("osascript", `case $* in
*"get dark mode") echo false ;;
*"unix id"*) cat pid ;;
*click*) : >menu-open; exit 1 ;;
*"key code 53") rm menu-open ;;
*"every menu item"*) [ -e menu-open ] &&
	echo "Claude, Week $(Brimline.app/Contents/MacOS/brimline status --format short | cut -d' ' -f2) used" ;;
esac`)
		u.standIn("screencapture", `[ -e menu-open ] && : >"$2"`)

		result := u.Exec("", script(t, "screenshots/mac.sh"), app, u.Path("pictures"), text)
		pictures, _ := filepath.Glob(u.Path("pictures/*.png"))
		if result.Code != code || len(pictures) != 2 {
			t.Errorf("looking for %q: %+v, with the pictures %q", text, result, pictures)
		}
		harness.Contains(
			t,
			u.calls(),
			"dark mode to true\n",
			"dark mode to false\nosascript -e tell application \"System Events\" to get unix id",
		)
		harness.Eventually(t, "the app to end", func() bool {
			_, err := os.Readlink("/proc/" + strings.TrimSpace(u.Read("pid")) + "/exe")
			return err != nil
		})
	}
}
