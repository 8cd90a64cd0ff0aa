package logs

import (
	"bytes"
	"os"
	"slices"
	"syscall"

	"github.com/tidwall/gjson"
)

// Ends reads up to size bytes from the start of a log and as many from its end, with a line break between them.
// It is for facts that an agent writes early or keeps repeating. A log that cannot be read gives nothing.
func Ends(path string, size int64) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a named pipe would otherwise wait
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if info.Size() <= 2*size {
		whole := make([]byte, info.Size())
		read, _ := file.ReadAt(whole, 0)
		return whole[:read]
	}
	ends := make([]byte, 2*size+1)
	head, _ := file.ReadAt(ends[:size], 0)
	ends[head] = '\n'
	tail, _ := file.ReadAt(ends[head+1:][:size], info.Size()-size)
	return ends[:head+1+tail]
}

// LastValue is the value of a top-level key in the last whole line that has that key.
func LastValue(lines []byte, key string) gjson.Result {
	// Searching forwards is many times faster than bytes.LastIndex.
	var found []int
	for from := 0; ; {
		at := bytes.Index(lines[from:], []byte(key))
		if at < 0 {
			break
		}
		found = append(found, from+at)
		from += at + len(key)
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
