package cache

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

const maxDocumentSize = 64 << 20

// Why a stored file cannot be used.
var (
	ErrDamaged = errors.New("is damaged")
	ErrNewer   = errors.New("was written by a newer Brimline")
)

// document is a JSON file that holds the struct T and the version of its format.
type document[T any] struct {
	folder  Folder
	name    string
	version int64
	// fleeting content is not worth waiting for the disk.
	fleeting bool
}

// load returns the zero T when the file does not exist.
func (d document[T]) load() (T, error) {
	var value, none T
	data, err := d.folder.readFile(d.name, maxDocumentSize)
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	version := gjson.GetBytes(data, "version").Int()
	if version > d.version {
		return none, d.newer(version)
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return none, fmt.Errorf("%s %w: %w", d.folder.Path(d.name), ErrDamaged, err)
	}
	if version < 1 {
		return none, fmt.Errorf("%s %w: it has no format version", d.folder.Path(d.name), ErrDamaged)
	}
	return value, nil
}

// loadOrReset is load for content that can be rebuilt: a damaged file counts as none.
func (d document[T]) loadOrReset() (T, error) {
	value, err := d.load()
	if errors.Is(err, ErrDamaged) {
		return value, nil
	}
	return value, err
}

// save leaves a file from a newer version alone.
func (d document[T]) save(value T) error {
	existing, _ := d.folder.readFile(d.name, maxDocumentSize)
	if version := gjson.GetBytes(existing, "version").Int(); version > d.version {
		return d.newer(version)
	}
	fields, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", d.name, err)
	}
	head := fmt.Appendf(nil, `{"version":%d`, d.version)
	if len(fields) > len("{}") {
		head = append(head, ',')
	}
	data := slices.Concat(head, fields[1:], []byte("\n"))
	if d.fleeting {
		return d.folder.write(d.name, data, unsynced)
	}
	return d.folder.writeFile(d.name, data)
}

// update changes a rebuildable file that several processes write.
func (d document[T]) update(change func(*T)) error {
	return d.folder.exclusively(filepath.Base(d.name), func() error {
		value, err := d.loadOrReset()
		if err != nil {
			return err
		}
		change(&value)
		return d.save(value)
	})
}

func (d document[T]) newer(version int64) error {
	return fmt.Errorf("%s %w (format %d; this one reads %d); upgrade Brimline to use it",
		d.folder.Path(d.name), ErrNewer, version, d.version)
}
