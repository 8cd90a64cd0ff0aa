package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"brimline/app/shell"
	"brimline/app/text"
)

// redactor returns a function that hides paths and addresses, which errors can
// quote and which could name the user.
func (e *examination) redactor() func(string) string {
	const maxLength = 600
	hidden := map[string]string{e.Dir.Path(): "<Brimline's folder>"}
	short := e.Host.Abbreviate(e.Dir.Path())
	if e.ShowFolders || e.Host.Getenv("BRIMLINE_HOME") == "" {
		hidden[e.Dir.Path()] = short
	}
	hidden[e.Host.Home+"/"] = "~/"
	if e.ShowFolders {
		return func(s string) string { return text.Printable(longestFirst(hidden).Replace(s), maxLength) }
	}
	count := 0
	for _, folder := range e.extraFolders {
		if hidden[folder] != "" {
			continue
		}
		count++
		short := e.Host.Abbreviate(folder)
		quotedShort := "~/" + shell.Quote(strings.TrimPrefix(short, "~/"))
		for _, spelling := range []string{folder, short, shell.Quote(folder), quotedShort} {
			hidden[spelling] = fmt.Sprintf("<folder %d>", count)
		}
	}
	paths := longestFirst(hidden)
	otherPath := regexp.MustCompile("(^|[\\s'\"=(`])/[^\\s'\"`/]+/[^\\s'\"`:]*")
	return func(s string) string {
		s = otherPath.ReplaceAllString(paths.Replace(s), "$1<path>")
		return text.Printable(text.WithoutAddresses(s), maxLength)
	}
}

func longestFirst(replacements map[string]string) *strings.Replacer {
	var pairs []string
	byLength := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, old := range slices.SortedFunc(maps.Keys(replacements), byLength) {
		pairs = append(pairs, old, replacements[old])
	}
	return strings.NewReplacer(pairs...)
}
