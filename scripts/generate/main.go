// Generate writes the files that are installed beside the executable. Run it at the top of the checkout:
//
//	go run ./scripts/generate share FOLDER            man pages, completions, icon and desktop entry
//	go run ./scripts/generate bundle FOLDER VERSION   all of Brimline.app but its executable
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const artwork = "assets/brimline.svg"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "share":
		return writeShare(args[1])
	case len(args) == 3 && args[0] == "bundle":
		return writeBundle(args[1], args[2])
	}
	return fmt.Errorf("want `share FOLDER` or `bundle FOLDER VERSION`, not %q", args)
}

func writeFiles(folder string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
