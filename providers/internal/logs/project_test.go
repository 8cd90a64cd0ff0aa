package logs

import (
	"os"
	"testing"

	"brimline/app/host"
)

func TestFoldersThatMacOSGuardsAreNotLookedInto(t *testing.T) {
	h := host.Host{Home: t.TempDir()}
	for _, repository := range []string{"~/Documents/shop", "~/code/shop"} {
		if err := os.MkdirAll(h.Expand(repository+"/.git"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ os, dir, want string }{
		{"linux", "~/Documents/shop/web", "shop"},
		{"darwin", "~/code/shop/web", "shop"},
		{"darwin", "~/Documents/shop/web", "web"},
		{"darwin", "~/Documents/shop/.claude/worktrees/fix", "shop"},
	} {
		h.OS = c.os
		got := newProjects(h).name(h.Expand(c.dir))
		if got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.dir, c.os, got, c.want)
		}
	}
}
