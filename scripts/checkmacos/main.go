// Checkmacos type-checks the source as a Mac would compile it, with cgo and without,
// on a machine that has no Apple SDK. It checks neither linking nor behaviour.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	root, err := os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	faults := check(root, "CGO_ENABLED=1") + check(root, "CGO_ENABLED=0")
	if faults > 0 {
		os.Exit(1)
	}
}

// check prints the faults of the packages below root, and returns how many there are.
func check(root, cgo string) (faults int) {
	own, err := packages.Load(&packages.Config{
		Mode:  packages.LoadAllSyntax,
		Tests: true,
		Env:   append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", cgo),
		ParseFile: func(files *token.FileSet, path string, source []byte) (*ast.File, error) {
			file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
			if err == nil && isLibrary(root, path) {
				dropBodies(file)
			}
			return file, err
		},
	}, "./...")
	if err != nil || len(own) == 0 {
		log.Fatalf("loaded %d packages: %v", len(own), err)
	}
	// Only our own packages count: the cgo ones they import cannot find their C headers here.
	for _, pkg := range own {
		for _, fault := range pkg.Errors {
			fmt.Println(fault)
			faults++
		}
	}
	fmt.Printf("%d faults in %d packages for macOS with %s\n", faults, len(own), cgo)
	return faults
}

// isLibrary is false for our own files, and for those that the go command generates, whose names have no extension.
func isLibrary(root, path string) bool {
	return filepath.Ext(path) == ".go" && !strings.HasPrefix(path, root+string(filepath.Separator))
}

// dropBodies leaves only a library's declarations, since checking its code would take most of the time.
func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}
