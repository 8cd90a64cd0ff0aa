package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra/doc"

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
)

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
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "Brimline", Manual: "Brimline Manual"}, manFolder); err != nil {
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
