package text

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// maxNesting keeps hujson, which recurses without a limit, from exhausting the stack.
const maxNesting = 1000

// ParseJSONC parses JSON that may hold comments and trailing commas. Its errors name the line.
func ParseJSONC(source []byte) (hujson.Value, error) {
	depth := 0
	for _, c := range source {
		switch c {
		case '[', '{':
			if depth++; depth > maxNesting {
				return hujson.Value{}, fmt.Errorf("nested more than %d deep", maxNesting)
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	// hujson wants a newline after a closing // comment, and editors do not always add one.
	padded := append(source[:len(source):len(source)], '\n')
	root, err := hujson.Parse(padded)
	if err != nil {
		return root, errors.New(Printable(strings.TrimPrefix(err.Error(), "hujson: "), 200))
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
