// Generate writes the files that are installed beside the executable. Run it at the top of the checkout:
//
//	go run ./scripts/generate share FOLDER            man pages, completions, icon and desktop entry
//	go run ./scripts/generate bundle FOLDER VERSION   all of Brimline.app but its executable
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra/doc"

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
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

// writeShare lays files out as under /usr/share.
func writeShare(folder string) error {
	root := cli.New(host.Host{Now: time.Now}, providers.All, cli.Streams{}).Root()
	root.DisableAutoGenTag = true
	root.InitDefaultCompletionCmd()

	var bash, zsh, fish bytes.Buffer
	svg, svgErr := os.ReadFile(artwork)
	entry, entryErr := os.ReadFile("packaging/brimline.desktop")
	manFolder := filepath.Join(folder, "man", "man1")
	err := errors.Join(svgErr, entryErr, os.MkdirAll(manFolder, 0o755),
		root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	if err != nil {
		return err
	}
	header := &doc.GenManHeader{Source: "Brimline", Manual: "Brimline Manual"}
	if err := doc.GenManTree(root, header, manFolder); err != nil {
		return err
	}
	return writeFiles(folder, map[string][]byte{
		"bash-completion/completions/brimline":     bash.Bytes(),
		"zsh/site-functions/_brimline":             zsh.Bytes(),
		"fish/vendor_completions.d/brimline.fish":  fish.Bytes(),
		"icons/hicolor/scalable/apps/brimline.svg": svg,
		"applications/brimline.desktop":            entry,
	})
}
