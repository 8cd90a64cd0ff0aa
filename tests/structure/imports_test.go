// Package structure holds the rules about the program's layout.
package structure

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"brimline/tests/harness"
)

var (
	surfaces = []string{"cli", "tray", "mcp"}
	// useCases read and write Brimline's folder. The rest of app is handed what it needs.
	useCases = []string{"app/service", "app/setup"}
)

// importRules hold for what a package imports directly or through others. Each name covers the packages below it too,
// unless it ends in a full stop.
var importRules = []struct {
	why                   string
	from, except, reaches []string
}{
	{why: "only main may hand out the code that sees tokens",
		from: []string{"app", "cache", "cli", "tray", "mcp"}, reaches: []string{"providers"}},
	{why: "surfaces come last",
		from: []string{"app", "cache", "providers"}, reaches: surfaces},
	{why: "MCP and the app do not go through the commands",
		from: []string{"tray", "mcp"}, reaches: []string{"cli"}},
	{
		why:     "rules touch no file of Brimline's",
		from:    []string{"app", "providers"},
		except:  useCases,
		reaches: append([]string{"cache", "assets"}, useCases...),
	},
	{
		why: "nothing that the engine calls knows the engine or the reports",
		from: []string{
			"cache",
			"providers",
			"app/engine/alert",
			"app/engine/quota",
			"app/engine/observer",
			"app/guard",
			"app/forecast",
			"app/spend",
		},
		reaches: []string{"app/engine.", "app/report", "app/service"},
	},
	{
		why:     "the engine takes readings, and its observers decide",
		from:    []string{"app/engine."},
		reaches: []string{"app/report", "app/guard", "app/engine/alert", "app/spend/ledger"},
	},
	{why: "reports take no readings",
		from: []string{"app/report"}, reaches: []string{"app/engine."}},
	{
		why:  "the file primitives know no format",
		from: []string{"cache"},
		except: []string{
			"cache/limitstore",
			"cache/guardstore",
			"cache/ledgerstore",
			"cache/settingsstore",
			"cache/sharestore",
			"cache/sourcestore",
		},
		reaches: []string{"app/usage", "app/config"},
	},
	{why: "the rules about limits are pure",
		from: []string{"app/usage"}, reaches: []string{"app/host", "app/config", "app/spend"}},
	{why: "the pick goes by headroom alone",
		from: []string{"app/pick"}, reaches: []string{"app/host", "app/config", "app/guard", "app/report"}},
	{why: "assets are embedded files only",
		from: []string{"assets"}, reaches: []string{"app", "cache", "providers"}},
}

func TestImportRules(t *testing.T) {
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	cmd.Dir = harness.Root(t)
	out, err := cmd.Output()
	harness.Must(t, err)
	for _, rule := range importRules {
		for _, name := range slices.Concat(rule.from, rule.except, rule.reaches) {
			if !strings.Contains(string(out), "brimline/"+strings.TrimSuffix(name, ".")) {
				t.Errorf("a rule names %s, which does not exist", name)
			}
		}
		for line := range strings.Lines(string(out)) {
			packages := strings.Fields(line)
			for _, dependency := range packages[1:] {
				if under(packages[0], rule.from) && !under(packages[0], rule.except) &&
					under(dependency, rule.reaches) {
					t.Errorf("%s reaches %s, but %s", packages[0], dependency, rule.why)
				}
			}
		}
	}
}

func under(importPath string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return importPath+"." == "brimline/"+folder || strings.HasPrefix(importPath+"/", "brimline/"+folder+"/")
	})
}
