package main

import (
	"slices"
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	for body, want := range map[string][]string{
		"if err := f(); err != nil {}":       nil,
		"if v, ok := m[k]; ok {}":            nil,
		"switch v := x.(type) {}":            nil,
		"for i, j := 0, 9; i < j; i++ {}":    nil,
		"a, b = b, a":                        nil,
		"a, b := f()":                        nil,
		"if delete(m, k); ok {}":             {hidden},
		"if n := f(); n > 0 {}":              {hidden},
		"switch x = f(); x {}":               {hidden},
		"a, b := 1, 2":                       {severalAtOne},
		"\t// " + strings.Repeat("é", 113):   nil,
		"\t// " + strings.Repeat("e", 113+1): {tooWide},
	} {
		findings, err := check("a.go", []byte("package a\nfunc _() {\n"+body+"\n}\n"))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range findings {
			got = append(got, f.rule)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
