package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxNesting bounds how many shells within shells are looked into.
const maxNesting = 3

var (
	// wrappers run the command that follows their own arguments.
	wrappers = []string{"command", "env", "exec", "nice", "nohup", "setsid", "sudo", "time", "timeout", "xargs"}
	shells   = []string{"bash", "dash", "eval", "sh", "zsh"}
)

// Invocations gives the arguments of each run of a program that a line shows, wherever in the line it stands: in a
// list, a loop or a substitution, behind a wrapper such as env, or in the text of `sh -c`.
func Invocations(line string, isProgram func(word string) bool) [][]string {
	return invocations(line, isProgram, maxNesting)
}

func invocations(line string, isProgram func(string) bool, nesting int) (found [][]string) {
	if len(line) > maxLine || nesting == 0 {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, unquote(word.Parts, false))
		}
		isShell := func(word string) bool { return slices.Contains(shells, path.Base(word)) }
		if slices.Contains(wrappers, path.Base(words[0])) {
			words = words[max(slices.IndexFunc(words, func(w string) bool { return isProgram(w) || isShell(w) }), 0):]
		}
		if isProgram(words[0]) {
			found = append(found, words[1:])
		} else if isShell(words[0]) {
			for _, script := range words[1:] {
				found = append(found, invocations(script, isProgram, nesting-1)...)
			}
		}
		return true
	})
	return found
}
