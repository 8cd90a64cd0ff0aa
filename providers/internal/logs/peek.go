package logs

import (
	"bytes"
	"io"
	"os"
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
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	part := func(offset, length int64) []byte {
		data := make([]byte, length)
		read, _ := io.ReadFull(io.NewSectionReader(file, offset, length), data)
		return data[:read]
	}
	if info.Size() <= 2*size {
		return part(0, info.Size())
	}
	return bytes.Join([][]byte{part(0, size), part(info.Size()-size, size)}, []byte("\n"))
}

// LastValue is the value of a top-level key in the last whole line that has that key.
func LastValue(lines []byte, key string) gjson.Result {
	quoted := []byte(`"` + key + `"`)
	for {
		at := bytes.LastIndex(lines, quoted)
		if at < 0 {
			return gjson.Result{}
		}
		start := bytes.LastIndexByte(lines[:at], '\n') + 1
		line, _, _ := bytes.Cut(lines[start:], []byte("\n"))
		value := gjson.GetBytes(line, key)
		if value.Exists() && gjson.ValidBytes(line) {
			return value
		}
		lines = lines[:start]
	}
}

// Names lists a directory in no order, which is faster than os.ReadDir. One that cannot be read is empty.
func Names(dir string) []string {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(-1)
	return names
}
