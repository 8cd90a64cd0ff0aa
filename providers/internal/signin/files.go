package signin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/text"
	"brimline/providers/internal/field"
)

const (
	maxSmallFile = 4 << 20
	// rewritePause outlasts a tool that empties its file before it writes it again.
	rewritePause = 50 * time.Millisecond
)

// ErrDamaged is a file or Keychain item that does not parse.
var ErrDamaged = errors.New("it is half-written or damaged")

// Absent reports whether an error only says that there is no such file or item.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// Stat describes a regular file. Opening anything else, such as a pipe, could block for ever.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return info, err
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return os.ReadFile(path)
}

// ReadStart reads at most the first size bytes of a regular file.
func ReadStart(path string, size int64) ([]byte, error) {
	if _, err := Stat(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, size))
}

// ReadText reads a small file that a person may have edited.
func ReadText(path string) ([]byte, error) {
	data, err := ReadFile(path, maxSmallFile)
	if err != nil {
		return nil, err
	}
	return text.Decode(data)
}

// ReadObject reads a small file that holds one JSON object.
func ReadObject(path string) (gjson.Result, error) {
	object, err := Object(ReadText(path))
	if errors.Is(err, ErrDamaged) {
		time.Sleep(rewritePause)
		return Object(ReadText(path))
	}
	return object, err
}

// Object parses the result of a read as one JSON object.
func Object(data []byte, err error) (gjson.Result, error) {
	if err != nil {
		return gjson.Result{}, err
	}
	object, ok := field.Object(bytes.TrimSpace(data))
	if !ok {
		return gjson.Result{}, ErrDamaged
	}
	return object, nil
}

// Memo remembers what was made of large files, so that an unchanged one costs
// no read. Its zero value is ready.
type Memo[T any] struct {
	mu    sync.Mutex
	files map[string]memoEntry[T]
}

type memoEntry[T any] struct {
	info  fs.FileInfo
	value T
}

// Load calls read unless the file is as it was at the last successful call.
func (m *Memo[T]) Load(path string, read func(path string) (T, error)) (value T, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	info, err := Stat(path)
	if err != nil {
		return value, err
	}
	known, ok := m.files[path]
	if ok && os.SameFile(info, known.info) && info.Size() == known.info.Size() &&
		info.ModTime().Equal(known.info.ModTime()) {
		return known.value, nil
	}
	if value, err = read(path); err != nil {
		return value, err
	}
	if m.files == nil {
		m.files = map[string]memoEntry[T]{}
	}
	m.files[path] = memoEntry[T]{info, value}
	return value, nil
}

// Modified is when the latest of the files was written, or the zero time.
func Modified(paths ...string) (latest time.Time) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
