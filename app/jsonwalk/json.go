// Package jsonwalk reads JSON where encoding/json would be most of the work: in logs, and in a month of stored files.
package jsonwalk

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/bits"
	"strconv"
)

// maxNumber is above any count or Unix time in milliseconds, and far from overflow.
const maxNumber = 1e15

// JSON walks one JSON object from left to right, once, without allocating.
// Keys are matched by their place, so a "usage" inside a tool's input or a
// quoted log line is never taken for the real one. A path library would pass
// over each line several times, and lines are most of a scan's work.
type JSON struct {
	data []byte
	pos  int
	bad  bool
}

// Open starts on a line or document that should be one object.
func Open(data []byte) JSON {
	j := JSON{data: bytes.TrimSpace(data)}
	if len(j.data) < len("{}") || j.data[0] != '{' || j.data[len(j.data)-1] != '}' {
		j.fail()
	}
	return j
}

// OK reports whether all that has been walked so far made sense.
func (j *JSON) OK() bool { return !j.bad }

// Whole is OK for an object that was walked to its end.
func (j *JSON) Whole() bool { return !j.bad && j.pos == len(j.data) }

func (j *JSON) fail() {
	j.bad = true
	j.pos = len(j.data)
}

// peek returns the next byte that is not white space, or 0 at the end.
func (j *JSON) peek() byte {
	for ; uint(j.pos) < uint(len(j.data)); j.pos++ { // unsigned, so that no bounds check follows
		c := j.data[j.pos]
		if c > ' ' {
			return c
		}
	}
	return 0
}

// Keys ranges over the object that comes next; any other value has no keys. The
// loop's body may read a key's value, and a value that it leaves is skipped.
func (j *JSON) Keys(yield func(key []byte) bool) {
	for more := j.enter('{', '}'); more; more = j.advance('}') {
		if j.peek() != '"' {
			j.fail()
			return
		}
		key := j.quoted()
		if j.peek() != ':' {
			j.fail()
			return
		}
		j.pos++
		start := j.pos
		if !yield(key) {
			return
		}
		if j.pos == start {
			j.skip()
		}
	}
}

// Items is Keys for a list.
func (j *JSON) Items(yield func(index int) bool) {
	for i, more := 0, j.enter('[', ']'); more; i, more = i+1, j.advance(']') {
		start := j.pos
		if !yield(i) {
			return
		}
		if j.pos == start {
			j.skip()
		}
	}
}

func (j *JSON) enter(opening, closing byte) bool {
	if j.peek() != opening {
		j.skip()
		return false
	}
	j.pos++
	if j.peek() == closing {
		j.pos++
		return false
	}
	return true
}

func (j *JSON) advance(closing byte) bool {
	c := j.peek()
	if c != ',' && c != closing {
		j.fail()
		return false
	}
	j.pos++
	return c == ','
}

// quoted passes the string that starts here, and returns its content as written.
func (j *JSON) quoted() []byte {
	data := j.data
	start := j.pos + 1
	// Most strings are short, and for those a call of IndexByte costs more than testing 8 bytes at a time.
	for end := start; end < start+48 && end+8 <= len(data); end += 8 {
		const ones = 0x0101010101010101
		word := binary.LittleEndian.Uint64(data[end:]) ^ ones*'"'
		quotes := (word - ones) &^ word & (ones << 7)
		if quotes != 0 {
			end += bits.TrailingZeros64(quotes) / 8
			if data[end-1] == '\\' {
				break
			}
			j.pos = end + 1
			return data[start:end]
		}
	}
	return j.longQuoted()
}

func (j *JSON) longQuoted() []byte {
	data := j.data
	start := j.pos + 1
	for end := start; ; end++ {
		n := bytes.IndexByte(data[end:], '"')
		if n < 0 {
			j.fail()
			return nil
		}
		end += n
		before := end - 1
		for data[before] == '\\' {
			before--
		}
		if (end-before)&1 == 1 {
			j.pos = end + 1
			return data[start:end]
		}
	}
}

func (j *JSON) skip() {
	switch j.peek() {
	case '"':
		j.quoted()
	case '{', '[':
		j.skipNested()
	default:
		data := j.data
		end := j.pos
		for end < len(data) && data[end] != ',' && data[end] != '}' && data[end] != ']' && data[end] > ' ' {
			end++
		}
		if end == j.pos {
			j.fail()
			return
		}
		j.pos = end
	}
}

func (j *JSON) skipNested() {
	data := j.data
	depth := 0
	for i := j.pos; i < len(data); i++ {
		switch data[i] {
		case '"':
			j.pos = i
			j.quoted()
			i = j.pos - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				j.pos = i + 1
				return
			}
		}
	}
	j.fail()
}

// Raw reads any value as written. Like every result here, it is valid only until the next line.
func (j *JSON) Raw() []byte {
	j.peek()
	start := j.pos
	j.skip()
	return j.data[start:j.pos]
}

// Rest is all that has not been walked yet.
func (j *JSON) Rest() []byte { return j.data[j.pos:] }

// Changed reads an object that is often as in an earlier line, and reports whether it differs from last.
// If so, it is copied there. Comparing is many times quicker than walking.
func (j *JSON) Changed(last *[]byte) bool {
	if j.peek() == '{' && len(*last) > 0 && bytes.HasPrefix(j.data[j.pos:], *last) {
		j.pos += len(*last)
		return false
	}
	*last = append((*last)[:0], j.Raw()...)
	return true
}

// Text reads a string with its escapes as written. Any other value gives nil.
func (j *JSON) Text() []byte {
	if j.peek() == '"' {
		return j.quoted()
	}
	j.skip()
	return nil
}

// Count reads a whole number, with null as 0. Any other value spoils the line.
func (j *JSON) Count() (n int64) {
	for i, c := range j.data[j.pos:] {
		if i > 0 && (c == ',' || c == '}' || c == ']') {
			j.pos += i
			return n
		}
		n = n*10 + int64(c-'0')
		if c < '0' || c > '9' || n > maxNumber {
			break
		}
	}
	return j.unusualCount(j.Raw())
}

// Null passes a null, and reports false if the next value is none.
func (j *JSON) Null() bool {
	null := j.peek() == 'n' && bytes.HasPrefix(j.Rest(), []byte("null"))
	if null {
		j.pos += len("null")
	}
	return null
}

// Float reads a number. Any other value spoils the line.
func (j *JSON) Float() float64 {
	x, err := strconv.ParseFloat(string(j.Raw()), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		j.fail()
		return 0
	}
	return x
}

// AddCounts reads an object, and adds the Count under keys[i] to sums[i].
func (j *JSON) AddCounts(keys []string, sums ...*int64) {
	for key := range j.Keys {
		for i, wanted := range keys {
			if string(key) == wanted {
				*sums[i] += j.Count()
				break
			}
		}
	}
}

func (j *JSON) unusualCount(raw []byte) int64 {
	if string(raw) == "null" {
		return 0
	}
	n, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || n < 0 || n > maxNumber || n != float64(int64(n)) {
		j.fail()
		return 0
	}
	return int64(n)
}

// Unescape gives the value of a string from Text.
func Unescape(written []byte) string {
	s := string(written)
	if bytes.IndexByte(written, '\\') >= 0 {
		_ = json.Unmarshal([]byte(`"`+s+`"`), &s) // a bad escape stays as written
	}
	return s
}
