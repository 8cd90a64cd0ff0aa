package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

var words = strings.Fields(`the a of to and in is for that with this it on when we should test file
	function returns error value cache request handler config build order cart price index query
	migration retry timeout usage token model client server because before after update remove`)

var oddWords = []string{"naïve", "größe", "→", "—", "✓", "日本語のテスト", "数据库", "привет", "🚀", `"quoted"`,
	"`code`", `C:\Users\dev`, "<div>", "&&", "\u2028"}

var lookalikes = []string{
	`{"type":"assistant","message":{"id":"msg_quoted","model":"claude-opus-5-5","usage":{"input_tokens":999999,` +
		`"output_tokens":999999}}}`,
	`{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"input_tokens":999999,` +
		`"output_tokens":999999}}}}`,
	`{"type":"gemini","tokens":{"input":999999,"output":999999,"total":1999998},"model":"gemini-3.5-flash"}`,
}

// A pool is JSON-escaped text that can be cut at any of its line starts.
type pool struct {
	text   string
	starts []int
}

func (g *generator) newPool(line func() string) pool {
	var text, quoted bytes.Buffer
	var starts []int
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	for text.Len() < 8*mb {
		s := line()
		if g.trap("lookalike", 1500) {
			s = g.pick(lookalikes...)
		}
		quoted.Reset()
		check(enc.Encode(s + "\n"))
		starts = append(starts, text.Len())
		text.Write(quoted.Bytes()[1 : quoted.Len()-2]) // drop the quotes and Encode's newline
	}
	return pool{text.String(), append(starts, text.Len())}
}

func (g *generator) proseLine() string {
	line := make([]string, g.between(5, 24))
	for i := range line {
		line[i] = g.pick(words...)
		if g.oneIn(30) {
			line[i] = g.pick(oddWords...)
		}
	}
	return g.pick("", "", "- ", "## ") + strings.Join(line, " ") + "."
}

func (g *generator) codeLine() string {
	a := g.pick(words...)
	b := g.pick(words...)
	n := g.between(1, 9999)
	switch g.between(0, 9) {
	case 0:
		return fmt.Sprintf("%6d\t\t// %s", n, g.proseLine())
	case 1:
		return fmt.Sprintf(`    "%s": {"%s": %d, "id": "%s"},`, a, b, n, g.chars(hexChars, 12))
	case 2:
		return fmt.Sprintf("\x1b[32m✓\x1b[0m %s/%s (%d ms)\r", a, b, n)
	case 3:
		return fmt.Sprintf(`src/%s/%s.ts:%d: const re = /^\s*(\w+)\\$/;`, a, b, n)
	case 4, 5:
		return fmt.Sprintf("%6d\t\t\treturn fmt.Errorf(\"%s %s: %%w\", err)", n, a, b)
	default:
		return fmt.Sprintf("%6d\t\tif %s := %s.Lookup(ctx, %s[%d]); %s != nil {", n, a, b, g.pick(words...), n%64, a)
	}
}

// cut bounds a size in bytes when logs are to be short.
func (g *generator) cut(n int) int {
	if g.short {
		return min(n, 100)
	}
	return n
}

// text returns about n bytes of p, ready to go between JSON quotes.
func (g *generator) text(p pool, n int) string {
	n = g.cut(n)
	from, _ := slices.BinarySearch(p.starts, g.between(0, len(p.text)-n-kb))
	to, _ := slices.BinarySearch(p.starts, p.starts[from]+n)
	return p.text[p.starts[from]:p.starts[to]]
}

func (g *generator) base64(n int) string {
	n = g.cut(n)
	from := g.between(0, len(g.blob)-n)
	return g.blob[from : from+n&^3]
}

func (g *generator) prompt() string     { return canary + " " + g.text(g.prose, g.skewed(10, 6)) }
func (g *generator) reply() string      { return g.text(g.prose, g.skewed(25, 7)) }
func (g *generator) toolOutput() string { return g.text(g.code, min(g.skewed(32, 12), 100*kb)) }
