package structure

import (
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"brimline/tests/harness"
)

func TestSurfacesReachStoresOnlyThroughTheService(t *testing.T) {
	config := &packages.Config{Mode: packages.LoadSyntax, Dir: harness.Root(t)}
	var patterns []string
	for _, surface := range surfaces {
		patterns = append(patterns, "./"+surface+"/...")
	}
	loaded, err := packages.Load(config, patterns...)
	harness.Must(t, err)
	if packages.PrintErrors(loaded) > 0 || len(loaded) < len(surfaces) {
		t.Fatal("the surfaces could not be loaded")
	}
	for _, p := range loaded {
		for path := range p.Imports {
			if under(path, []string{"cache"}) {
				t.Errorf("%s imports %s; add a method to app/service", p.PkgPath, path)
			}
		}
		// The service's fields lead to the stores without an import.
		for selector, selection := range p.TypesInfo.Selections {
			if strings.HasPrefix(selection.Type().String(), "brimline/cache") {
				t.Errorf("%s reaches a store; add a method to app/service", p.Fset.Position(selector.Pos()))
			}
		}
	}
}
