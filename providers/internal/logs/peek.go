package logs

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/tidwall/gjson"
)

// Peeker reads parts of logs, one after another, into the same memory. A result is valid until the next call. A log
// that cannot be read gives nothing.
type Peeker struct{ buffer []byte }

func (p *Peeker) space(size int64) []byte {
	p.buffer = slices.Grow(p.buffer[:0], int(size))
	return p.buffer[:size]
}

// openRegular gives nil for anything but a regular file that can be read.
func openRegular(path string) (file *os.File, size int64) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a named pipe would otherwise wait
	if err != nil {
		return nil, 0
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, 0
	}
	return file, info.Size()
}

// Ends reads up to reach bytes from the start of a log and as many from its end, with a line break between them.
// It is for facts that an agent writes early or keeps repeating.
func (p *Peeker) Ends(path string, reach int64) []byte {
	file, size := openRegular(path)
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	if size <= 2*reach {
		whole := p.space(size)
		read, _ := file.ReadAt(whole, 0)
		return whole[:read]
	}
	ends := p.space(2*reach + 1)
	head, _ := file.ReadAt(ends[:reach], 0)
	ends[head] = '\n'
	tail, _ := file.ReadAt(ends[head+1:][:reach], size-reach)
	return ends[:head+1+tail]
}

// FirstLine reads a log's first line, or its first reach bytes if the line is longer.
func (p *Peeker) FirstLine(path string, reach int64) (line []byte) {
	file, size := openRegular(path)
	if file == nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	const usualReach = 32 << 10
	for _, want := range []int64{min(usualReach, reach), reach} {
		start := p.space(min(want, size))
		read, _ := file.ReadAt(start, 0)
		var whole bool
		line, _, whole = bytes.Cut(start[:read], []byte("\n"))
		if whole {
			break
		}
	}
	return line
}

// LastValue is the value of a top-level key in the last whole line that has that key.
func LastValue(lines []byte, key string) gjson.Result {
	// Searching forwards is many times faster than bytes.LastIndex, and faster again from a rare letter, such as a
	// capital.
	rare := max(strings.IndexFunc(key, unicode.IsUpper), 0)
	var found []int
	for from := 0; ; {
		at := bytes.Index(lines[from:], []byte(key[rare:]))
		if at < 0 {
			break
		}
		at += from
		if bytes.HasSuffix(lines[:at], []byte(key[:rare])) {
			found = append(found, at)
		}
		from = at + len(key[rare:])
	}
	checkedFrom := len(lines)
	for _, at := range slices.Backward(found) {
		if at >= checkedFrom {
			continue
		}
		checkedFrom = bytes.LastIndexByte(lines[:at], '\n') + 1
		line, _, _ := bytes.Cut(lines[checkedFrom:], []byte("\n"))
		value := gjson.GetBytes(line, key)
		if value.Exists() && gjson.ValidBytes(line) {
			return value
		}
	}
	return gjson.Result{}
}

// Names lists a directory in no order, which is faster than os.ReadDir. One that cannot be read is empty.
func Names(dir string) []string {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	names, _ := file.Readdirnames(-1)
	return names
}
