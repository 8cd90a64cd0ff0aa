package formats_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"brimline/tests/harness"
)

// formats gives the files of each way in which the package cache stores something: the type
// of a document, the name of a part of the summary, or a function that writes by itself.
var formats = map[string]string{
	"usage.Snapshot": "usage.json", "engine.Budgets": "budget.json", "alert.Memory": "alerts.json",
	"usage.History": "history/*/*.json", "ImportHistory": "history/*/*.json",
	"usage.Sighting": "inbox/sighting-*.json", "replyMarker": "statusline/*.json",
	"ChangeSettings": "config.json", "PageChoices": "page.json", "Connections": "connections.json", "ReleaseCheck": "release.json",
	"guard.Arming": "armed.json", "guard.Control": "guard/control.json", "guard.Pauses": "guard/pauses.json",
	"guard.Checkpoint": "guard/sessions/*/checkpoint.json", "guard.Held": "guard/held/*.json",
	"NoteHookRan": "guard/ran/*", "FirstTelling": "guard/told/*",
	"pageHead": "ledger/*.day", "SavePage": "ledger/*.day", "cursorFile": "ledger/cursors/*.json", "spend.Table": "prices-fetched.json",
	`"overview"`: "spend/overview.json", `"detail"`: "spend/detail.json", `"sessions"`: "spend/sessions.json",
	// These serve the others, or write what means nothing once its process has ended.
	"summaryPart[T]": "", "save": "", "write": "", "writeFile": "", "RequestRefresh": "", "Set": "",
}

// waysOfStoring finds the keys of formats in the source.
func waysOfStoring(t *testing.T) map[string]bool {
	ways := map[string]bool{}
	for _, path := range read(filepath.Glob(filepath.Join(harness.Root(t), "cache", "*.go"))) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		function := ""
		for node := range ast.Preorder(read(parser.ParseFile(token.NewFileSet(), path, nil, 0))) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				function = node.Name.Name
			case *ast.CompositeLit:
				if generic, ok := node.Type.(*ast.IndexExpr); ok && types.ExprString(generic.X) == "document" {
					ways[types.ExprString(generic.Index)] = true
				}
			case *ast.CallExpr:
				called := types.ExprString(node.Fun)
				switch called[strings.LastIndex(called, ".")+1:] {
				case "savePart":
					ways[types.ExprString(node.Args[1])] = true
				case "write", "writeFile", "replaceFile", "WriteFile", "OpenFile", "Create":
					ways[function] = true
				}
			}
		}
	}
	return ways
}

func TestEveryStoredFormatIsInTheFixtureAndTheManual(t *testing.T) {
	same(t, slices.Sorted(maps.Keys(waysOfStoring(t))), slices.Sorted(maps.Keys(formats)))
	manual := string(read(os.ReadFile(filepath.Join(harness.Root(t), "docs", "formats.md"))))
	for way, pattern := range formats {
		if pattern == "" {
			continue
		}
		if len(read(fs.Glob(os.DirFS(fixture), pattern))) == 0 {
			t.Errorf("%s has no file %s in %s", way, pattern, fixture)
		}
		harness.Contains(t, manual, "`"+pattern+"`")
	}
}
