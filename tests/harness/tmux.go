package harness

import (
	"strconv"
	"strings"
	"time"
)

// Terminal is an interactive shell in a tmux of its own.
type Terminal struct {
	home *Home
	tmux string
}

// NewTerminal starts a shell in dir, on a screen of so many columns. A test that fails logs the screen.
func NewTerminal(home *Home, dir string, columns int) Terminal {
	term := Terminal{home.With("LANG=C.UTF-8"), Tool(home.T, "tmux")}
	const shell = "env 'PS1=ready> ' bash --norc --noprofile"
	term.do("new-session", "-d", "-x", strconv.Itoa(columns), "-y", "60", "-c", dir, shell)
	home.T.Cleanup(func() {
		if home.T.Failed() {
			home.T.Log(term.Screen())
		}
		term.do("kill-server")
	})
	return term
}

func (t Terminal) do(args ...string) string {
	return t.home.Exec("", t.tmux, append([]string{"-S", "tmux.socket"}, args...)...).Stdout
}

// Screen is the text that the terminal shows.
func (t Terminal) Screen() string { return t.do("capture-pane", "-p", "-J") }

// Press sends a key by tmux's name for it, such as "C-c" or "Escape".
func (t Terminal) Press(key string) { t.do("send-keys", key) }

// Enter types a line for the shell.
func (t Terminal) Enter(line string) {
	t.do("send-keys", "-l", line)
	t.Press("Enter")
}

// Prompt is Enter for an agent, which takes keys that it reads all at once for a paste.
func (t Terminal) Prompt(line string) {
	t.do("send-keys", "-l", line)
	t.Await(line)
	time.Sleep(300 * time.Millisecond)
	t.Press("Enter")
}

// Await waits until the screen shows a text, wherever its lines are broken.
func (t Terminal) Await(text string) {
	t.home.T.Helper()
	Eventually(t.home.T, text, func() bool {
		return strings.Contains(strings.Join(strings.Fields(t.Screen()), " "), text)
	})
}
