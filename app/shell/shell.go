// Package shell writes POSIX shell lines, and reads those that are plain commands.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns s as one word of a POSIX shell line.
func Quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+,"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// QuotePath is Quote that lets the shell expand a leading "~/".
func QuotePath(path string) string {
	if path == "~" {
		return path
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return "~/" + Quote(rest)
	}
	return Quote(path)
}

// Line quotes a program and its arguments for a POSIX shell.
func Line(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// maxLine is far above any real command. It bounds the parser's recursion.
const maxLine = 64 << 10

// The parser drops NUL and CR, which a shell keeps, so noncharacters stand in for them meanwhile.
var protect, restore = strings.NewReplacer(
	"\x00",
	"\ufdd0",
	"\r",
	"\ufdd1",
), strings.NewReplacer(
	"\ufdd0",
	"\x00",
	"\ufdd1",
	"\r",
)

// Commands gives the words of each command in a line. It accepts only lists and
// pipelines of plain commands, and returns nil for any syntax that could hide another.
func Commands(line string) (commands [][]string) {
	if len(line) > maxLine {
		return nil
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(protect.Replace(line)), "")
	if err != nil {
		return nil
	}
	plain := true
	calls := []*syntax.CallExpr{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit:
		case *syntax.Stmt:
			plain = plain && node.Cmd != nil
		case *syntax.CallExpr:
			calls = append(calls, node)
		case *syntax.Redirect:
			// Shells disagree about the others: dash reads "a &> b c" as two commands.
			plain = plain && (node.Op == syntax.RdrOut || node.Op == syntax.AppOut || node.Op == syntax.DplOut)
		case *syntax.SglQuoted:
			plain = plain && !node.Dollar
		case *syntax.DblQuoted:
			plain = plain && !node.Dollar
		case *syntax.ParamExp:
			plain = plain && node.Short && node.Param != nil && node.Index == nil
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	for _, call := range calls {
		var words []string
		for _, word := range call.Args {
			words = append(words, restore.Replace(unquote(word.Parts, false)))
		}
		commands = append(commands, words)
	}
	return commands
}

// Words splits a line that is one plain command, and returns nil for any other.
func Words(line string) []string {
	commands := Commands(line)
	if len(commands) == 1 {
		return commands[0]
	}
	return nil
}

// unquote removes a word's quotes and escapes. Variables stay as "$NAME".
func unquote(parts []syntax.WordPart, inDoubleQuotes bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquote(part.Parts, true))
		case *syntax.ParamExp:
			word.WriteString("$" + part.Param.Value)
		case *syntax.Lit:
			for s := part.Value; s != ""; s = s[1:] {
				if len(s) > 1 && s[0] == '\\' && (!inDoubleQuotes || strings.ContainsAny(s[1:2], "\\\"$`")) {
					s = s[1:]
				}
				word.WriteByte(s[0])
			}
		}
	}
	return word.String()
}
