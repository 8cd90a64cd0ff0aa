// Package webdriver drives WebKit and Firefox with the few WebDriver commands that the page's tests need.
// Both browsers call their makers, so start them inside agentcli.Offline.
package webdriver

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// Keys that have no character.
const (
	Enter  = "\ue007"
	Escape = "\ue00c"
)

// commandTimeout only bounds a failure.
const commandTimeout = time.Minute

// elementKey is the member that holds a found element's id.
const elementKey = "element-6066-11e4-a52e-4f735466cecf"

// command has one name in WebDriver's HTTP form, and another in Marionette.
type command struct{ method, path, marionette string }

var (
	navigate   = command{"POST", "url", "Navigate"}
	execute    = command{"POST", "execute/sync", "ExecuteScript"}
	find       = command{"POST", "element", "FindElement"}
	click      = command{"POST", "click", "ElementClick"}
	sendKeys   = command{"POST", "value", "ElementSendKeys"}
	screenshot = command{"GET", "screenshot", "TakeScreenshot"}
)

// arguments are those of every command.
type arguments struct {
	URL     string   `json:"url,omitempty"`
	Script  string   `json:"script,omitempty"`
	Args    []string `json:"args,omitzero"`
	Using   string   `json:"using,omitempty"`
	Value   string   `json:"value,omitempty"`
	Element string   `json:"id,omitempty"`
	Text    string   `json:"text,omitempty"`
}

// Browser is one window.
type Browser struct {
	t    *testing.T
	name string
	send func(command, arguments) (gjson.Result, error)
}

// Open loads an address.
func (b *Browser) Open(address string) {
	b.t.Helper()
	_, err := b.send(navigate, arguments{URL: address})
	harness.Must(b.t, err)
}

// until repeats a step that fails while the page is loading or being redrawn.
func (b *Browser) until(what string, step func() error) {
	b.t.Helper()
	var err error
	defer func() {
		if err != nil {
			page, _ := b.send(execute, arguments{Script: "return document.body.innerText", Args: []string{}})
			b.t.Logf("%v, on this page:\n%s", err, page)
		}
	}()
	harness.Eventually(b.t, what, func() bool {
		err = step()
		return err == nil
	})
}

// Await waits until an expression is true.
func (b *Browser) Await(condition string) {
	b.t.Helper()
	b.until(condition, func() error { return b.check(condition) })
}

func (b *Browser) check(condition string) error {
	result, err := b.send(execute, arguments{Script: "return Boolean(" + condition + ")", Args: []string{}})
	if err == nil && !result.Bool() {
		return errors.New("not true: " + condition)
	}
	return err
}

// AwaitText waits until the page shows some words.
func (b *Browser) AwaitText(words string) {
	b.t.Helper()
	b.Await(fmt.Sprintf("document.body.innerText.includes(%q)", words))
}

// Click uses the mouse on the first element that a CSS selector matches. Scrolling or a
// redraw may move it after the aim is taken, so a click that misses is made again.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	const watch = `(document.onclick = (click) => {
		document.documentElement.dataset.hit = Boolean(click.target.closest(%q));
	}, document.documentElement.dataset.hit = false, true)`
	b.until("a click on "+selector, func() error {
		if err := b.check(fmt.Sprintf(watch, selector)); err != nil {
			return err
		}
		if err := b.act(selector, click, ""); err != nil {
			return err
		}
		if b.check(`document.documentElement.dataset.hit === "false"`) == nil { // a link takes the page away
			b.t.Log("a click missed", selector)
			return errors.New("it missed")
		}
		return nil
	})
}

// Type focuses an element, and presses keys.
func (b *Browser) Type(selector, keys string) {
	b.t.Helper()
	b.until(selector, func() error { return b.act(selector, sendKeys, keys) })
}

func (b *Browser) act(selector string, c command, keys string) error {
	found, err := b.send(find, arguments{Using: "css selector", Value: selector})
	if err == nil {
		_, err = b.send(c, arguments{Element: found.Get(elementKey).Str, Text: keys})
	}
	return err
}

// Screenshot saves a picture, if BRIMLINE_TEST_SCREENSHOTS names a folder.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("BRIMLINE_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	encoded, err := b.send(screenshot, arguments{})
	harness.Must(b.t, err)
	picture, err := base64.StdEncoding.DecodeString(encoded.Str)
	harness.Must(b.t, err)
	harness.Must(b.t, os.WriteFile(filepath.Join(folder, b.name+"-"+name+".png"), picture, 0o600))
}

// start runs a program in a home of its own, and ends it with all its children.
func start(t *testing.T, home string, env []string, program string, args ...string) *harness.Process {
	t.Helper()
	cmd := exec.CommandContext(context.Background(), harness.Tool(t, program), args...)
	cmd.Env = append(
		[]string{"HOME=" + home, "TMPDIR=" + home, "XDG_RUNTIME_DIR=" + home, "PATH=" + harness.BasicPrograms(t)},
		env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process := harness.Background(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	return process
}

// scratchHome is short enough for the sockets that browsers put in it, which t.TempDir is not.
func scratchHome(t *testing.T) string {
	home, err := os.MkdirTemp("", "page")
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) }) // a child that is still ending may write once more
	return home
}
