package jsonwalk

import (
	"encoding/json"
	"maps"
	"testing"
	"unicode/utf8"
)

// FuzzJSON holds the walker to encoding/json: it finds the same members in every valid object.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"a":1,"b":"x\\","c":"\"}","d":[{"a":"]"},[]],"e":null}`,
		` { "a" : { "b" : [ 1 , 2 ] } , "c" : -1.5e3 } `,
		`{"a":1,"a":2,"\u0062":3,"":4}`, `{"a":"cut}`, `{"a":}`, `{"a":1,}`, `{"a":[}`, `{"a" 1}`, `{"a":1}{"b":2}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		got := map[string]string{}
		j := Open(line)
		for key := range j.Keys {
			got[Unescape(key)] = string(j.Raw())
		}
		var want map[string]json.RawMessage
		if json.Unmarshal(line, &want) != nil || want == nil || !utf8.Valid(line) {
			return
		}
		if !j.Whole() {
			t.Fatal("a valid object was refused")
		}
		if !maps.EqualFunc(got, want, func(a string, b json.RawMessage) bool { return a == string(b) }) {
			t.Errorf("found %q, want %q", got, want)
		}
	})
}

func TestBrokenObjectsAreRefused(t *testing.T) {
	for _, line := range []string{
		``, `[]`, `{"a":"cut}`, `{"a":}`, `{"a":1,}`, `{"a":[}`, `{"a" 1}`, `{"a":1}{"b":2}`, `{"a":"cut{"b":"c"}`,
	} {
		j := Open([]byte(line))
		for range j.Keys {
			continue
		}
		if j.Whole() {
			t.Errorf("%s was accepted", line)
		}
	}
}

func TestCount(t *testing.T) {
	const refused = -1
	for value, want := range map[string]int64{
		"0": 0, "159": 159, "null": 0, "12.0": 12, "1e3": 1000,
		"-1": refused, "1.5": refused, `"7"`: refused, "true": refused, "NaN": refused, "99999999999999999999": refused,
	} {
		j := Open([]byte(`{"n":` + value + `}`))
		got := int64(0)
		for range j.Keys {
			got = j.Count()
		}
		if !j.Whole() {
			got = refused
		}
		if got != want {
			t.Errorf("%s gave %d, want %d", value, got, want)
		}
	}
}
