package structure

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"brimline/tests/harness"
)

// stores are the fields of service.Service that read and write Brimline's folder.
var stores = []string{"Dir", "Settings", "Limits", "Guard", "Ledger", "Shares", "Sources"}

func TestTheAppAndThePageReachStoresOnlyThroughTheService(t *testing.T) {
	files := token.NewFileSet()
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if reachesStore(node, file.Name.Name == "tray") {
				t.Errorf("%s reaches a store; add a method to app/service", files.Position(node.Pos()))
			}
		}
		return nil
	}
	harness.Must(t, filepath.WalkDir(filepath.Join(harness.Root(t), "tray"), check))
}

// reachesStore finds an import of cache, and a store taken from a field named Service. In package tray
// itself the App embeds the service, and its methods call their receiver "a".
func reachesStore(node ast.Node, inApp bool) bool {
	switch n := node.(type) {
	case *ast.ImportSpec:
		return strings.HasPrefix(n.Path.Value, `"brimline/cache`)
	case *ast.SelectorExpr:
		owner := types.ExprString(n.X)
		return slices.Contains(stores, n.Sel.Name) && (strings.HasSuffix(owner, ".Service") || (inApp && owner == "a"))
	}
	return false
}
