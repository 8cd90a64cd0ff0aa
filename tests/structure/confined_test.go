package structure

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"brimline/tests/harness"
)

// eachGoLine visits the lines of the checkout's Go files.
func eachGoLine(t *testing.T, visit func(file, line string)) {
	checkout := os.DirFS(harness.Root(t))
	harness.Must(t, fs.WalkDir(checkout, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, ".go") {
			return err
		}
		source, err := fs.ReadFile(checkout, file)
		for line := range strings.Lines(string(source)) {
			visit(file, line)
		}
		return err
	}))
}

func TestNoTestCanReachTheMachinesOwnPrograms(t *testing.T) {
	systemProgram := regexp.MustCompile(`"(/usr)?/s?bin/[\w-]+"`)
	harmless := regexp.MustCompile(`^\s*//|SystemPath\(|"/bin/sh"|"/usr/bin/env"`)
	systemPath := regexp.MustCompile(`[=:]/usr/bin[:"]`)
	eachGoLine(t, func(file, line string) {
		isTest := strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "tests/")
		if isTest && systemPath.MatchString(line) {
			t.Errorf("%s puts the machine's programs on a PATH; use Home.Install or Home.WithPath:\n%s", file, line)
		}
		if !isTest && systemProgram.MatchString(line) && !harmless.MatchString(line) {
			t.Errorf("%s names a system program without Host.SystemPath, so tests would run it:\n%s", file, line)
		}
	})
}
