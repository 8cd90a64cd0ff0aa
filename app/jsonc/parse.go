// Package jsonc reads and edits JSON that people write: with comments, trailing commas and a layout of their own.
package jsonc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"brimline/app/text"

	"github.com/tailscale/hujson"
)

// maxNesting keeps hujson, which recurses without a limit, from exhausting the stack.
const maxNesting = 1000

// Parse parses JSON that may hold comments and trailing commas. Its errors name the line.
func Parse(source []byte) (hujson.Value, error) {
	if nesting(source) > maxNesting {
		return hujson.Value{}, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	// hujson wants a newline after a closing // comment, and editors do not always add one.
	root, err := hujson.Parse(slices.Concat(source, []byte("\n")))
	if err != nil {
		return root, errors.New(text.Printable(strings.TrimPrefix(err.Error(), "hujson: "), 200))
	}
	if !strings.Contains(lastLine(root.AfterExtra[:len(root.AfterExtra)-1]), "//") {
		root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	}
	return root, nil
}

func lastLine(extra []byte) string {
	s := string(extra)
	return s[strings.LastIndexByte(s, '\n')+1:]
}

// nesting is the greatest depth of brackets outside strings.
func nesting(source []byte) (deepest int) {
	depth, inString := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\n':
			inString = false // no string spans lines, so the quote stood in a comment
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == '[' || c == '{'):
			depth++
			deepest = max(deepest, depth)
		case !inString && (c == ']' || c == '}'):
			depth = max(depth-1, 0)
		}
	}
	return deepest
}
