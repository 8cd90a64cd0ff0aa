// Package structure holds the rules about which part of the program may import which.
package structure

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"brimline/tests/harness"
)

func TestImportRules(t *testing.T) {
	mayReach := map[string][]string{
		"app":       {},
		"cache":     {"app", "assets"},
		"mcp":       {"app", "cache", "assets"},
		"providers": {"app"},
		"tray":      {"app", "cache", "assets", "packaging"},
	}
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	cmd.Dir = harness.Root(t)
	out, err := cmd.Output()
	harness.Must(t, err)
	checked := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		from := topFolder(packages[0])
		allowed, ruled := mayReach[from]
		if !ruled {
			continue
		}
		checked[from] = true
		for _, dependency := range packages[1:] {
			if to := topFolder(dependency); to != "" && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s reaches %s; %s may reach only %v", packages[0], dependency, from, allowed)
			}
		}
	}
	if len(checked) != len(mayReach) {
		t.Errorf("found only %v", checked)
	}
}

// topFolder is empty for a package of another module.
func topFolder(importPath string) string {
	path, ours := strings.CutPrefix(importPath, "brimline/")
	if !ours {
		return ""
	}
	folder, _, _ := strings.Cut(path, "/")
	return folder
}
