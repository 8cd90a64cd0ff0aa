package cache

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// MaxDocumentSize is the largest JSON file that is read.
const MaxDocumentSize = 64 << 20

// Why a stored file cannot be used.
var (
	ErrDamaged = errors.New("is damaged")
	ErrNewer   = errors.New("was written by a newer Brimline")
)

// Document is a JSON file that holds the struct T and the version of its format.
type Document[T any] struct {
	Dir     Dir
	Name    string
	Version int64
	// Unsynced skips waiting for the disk, for content that a power cut may lose.
	Unsynced bool
	// Decode, if set, stands in for json.Unmarshal, for files that are read by the hundred. It must keep no part of
	// data.
	Decode func(data []byte, value *T) error
}

// buffers spare a command that reads many files the cost of fresh memory for each. A larger file gets its own.
var buffers = sync.Pool{New: func() any { return new(make([]byte, 64<<10)) }}

// Load returns the zero T when the file does not exist.
func (doc Document[T]) Load() (T, error) {
	var value, none T
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data, err := doc.Dir.readInto(*buffer, doc.Name, MaxDocumentSize)
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	version := gjson.GetBytes(data, "version").Int()
	if version > doc.Version {
		return none, doc.Newer(version)
	}
	if doc.Decode != nil {
		err = doc.Decode(data, &value)
	} else {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return none, fmt.Errorf("%s %w: %w", doc.Dir.Path(doc.Name), ErrDamaged, err)
	}
	if version < 1 {
		return none, fmt.Errorf("%s %w: it has no format version", doc.Dir.Path(doc.Name), ErrDamaged)
	}
	return value, nil
}

// LoadOrReset is Load for content that can be rebuilt: a damaged file counts as none.
func (doc Document[T]) LoadOrReset() (T, error) {
	value, err := doc.Load()
	if errors.Is(err, ErrDamaged) {
		return value, nil
	}
	return value, err
}

// Save writes the file, unless a newer Brimline wrote the existing one.
func (doc Document[T]) Save(value T) error {
	existing, _ := doc.Dir.ReadFile(doc.Name, MaxDocumentSize)
	version := gjson.GetBytes(existing, "version").Int()
	if version > doc.Version {
		return doc.Newer(version)
	}
	fields, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", doc.Name, err)
	}
	head := fmt.Appendf(nil, `{"version":%d`, doc.Version)
	if len(fields) > len("{}") {
		head = append(head, ',')
	}
	return doc.Dir.write(doc.Name, !doc.Unsynced, slices.Concat(head, fields[1:], []byte("\n")))
}

// Update changes a rebuildable file that several processes write.
func (doc Document[T]) Update(change func(*T)) error {
	return doc.Dir.Exclusively(filepath.Base(doc.Name), func() error {
		value, err := doc.LoadOrReset()
		if err != nil {
			return err
		}
		change(&value)
		return doc.Save(value)
	})
}

// Newer is the error for a file of a later format.
func (doc Document[T]) Newer(version int64) error {
	return fmt.Errorf("%s %w (format %d; this one reads %d); upgrade Brimline to use it",
		doc.Dir.Path(doc.Name), ErrNewer, version, doc.Version)
}
