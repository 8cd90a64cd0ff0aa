// Checkmacos type-checks the source as a Mac would compile it, cgo included,
// on a machine that has no Apple SDK. It checks neither linking nor behaviour.
package main

import (
	"fmt"
	"log"
	"os"

	"golang.org/x/tools/go/packages"
)

func main() {
	roots, err := packages.Load(&packages.Config{
		Mode:  packages.LoadAllSyntax,
		Tests: true,
		Env:   append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1"),
	}, "./...")
	if err != nil || len(roots) == 0 {
		log.Fatalf("loaded %d packages: %v", len(roots), err)
	}
	faults := 0
	// Only our own packages count: the cgo ones they import cannot find their C headers here.
	for _, root := range roots {
		for _, fault := range root.Errors {
			fmt.Println(fault)
			faults++
		}
	}
	if faults > 0 {
		os.Exit(1)
	}
	fmt.Printf("%d packages type-check for macOS\n", len(roots))
}
