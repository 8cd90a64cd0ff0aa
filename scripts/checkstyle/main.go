// Checkstyle lists the lines of the given Go files that are too wide, or that hold more than one statement.
package main

import (
	"fmt"
	"os"
)

func main() {
	failed := false
	for _, path := range os.Args[1:] {
		findings, err := checkFile(path)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		for _, f := range findings {
			fmt.Printf("%s:%d: %s\n", path, f.line, f.rule)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func checkFile(path string) ([]finding, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return check(path, source)
}
