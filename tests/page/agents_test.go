package page_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"brimline/tests/harness"
)

func TestEveryCopyButtonFillsTheClipboard(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Configure(`{"providers": {"gemini": true}}`)
	path := h.Path(`my apps/it's <b>$(id) "仕事"/brimline`)
	harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	h.Exec("", "cp", harness.Executable(t), path)
	b := newBrowser(
		t,
		addressOf(t, harness.Background(t, h.Command(context.Background(), path, "settings", "--no-open"))),
	)
	for _, permission := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: permission},
			Setting:    cdpbrowser.PermissionSettingGranted,
		})
		harness.Must(t, err)
	}

	disarmAtEnd(h)
	h.Run("guard", "arm") // the hooks are offered while the guard is on
	copied := map[string]string{}
	for _, tab := range tabs {
		b.open(tab)
		sources := eval[[]string](b, `[...document.querySelectorAll("[data-copy]")].map(e => e.dataset.copy)`)
		for _, source := range sources {
			eval[bool](b, recordToasts)
			b.click(`document.querySelector('[data-copy="` + source + `"]')`)
			b.await(toasted("Copied"))
			copied[strings.TrimPrefix(source, "text-")] = eval[string](b, "navigator.clipboard.readText()")
		}
	}

	// A real shell says which words each line has.
	lines := map[string]string{
		"path":                   "%s",
		"connect":                "%s|connect",
		"hooks":                  "%s|connect|claude|--guard",
		"statusline-antigravity": "%s|connect|antigravity|--statusline",
		"claude":                 "claude|mcp|add|--scope|user|brimline|--|%s|mcp",
		"codex":                  "codex|mcp|add|brimline|--|%s|mcp",
		"gemini":                 "gemini|mcp|add|--scope|user|brimline|%s|mcp",
	}
	for id, want := range lines {
		got := h.Exec("", "sh", "-c", "printf '%s|' "+copied[id]).Stdout
		if got != fmt.Sprintf(want, path)+"|" {
			t.Errorf("%s: copied %q, which a shell reads as %q", id, copied[id], got)
		}
	}
	want := strings.TrimSpace(h.Exec("", path, "prompt").Stdout)
	if copied["prompt"] != want {
		t.Errorf("copied the prompt as:\n%s\nwant:\n%s", copied["prompt"], want)
	}
	servers := harness.Decode[struct {
		MCPServers map[string]struct{ Command string }
	}](t, copied["json"])
	got := servers.MCPServers["brimline"].Command
	if got != path {
		t.Errorf("the JSON names %q", got)
	}
	harness.Contains(t, copied["toml"], "[mcp_servers.brimline]", fmt.Sprintf("command = %q", path))
	if len(copied) != len(lines)+3 {
		t.Errorf("there are %d Copy buttons, and not all are checked", len(copied))
	}

	b.open("agents")
	harness.Contains(t, b.text(), "~/.claude-work", "Not connected", "addresses", "project names")
	h.Exec("", "sh", "-c", copied["hooks"]+" --yes")
	b.awaitText("✓ Connected")
	b.await(element("hooks.claude") + ".checked")

	onlyOnLinux(t)
	b.open("general")
	b.flip("open_at_login")
	harness.Contains(t, h.OK("autostart"), "The app starts at login")
	b.flip("open_at_login")
	harness.Contains(t, h.OK("autostart"), "does not start")
}
