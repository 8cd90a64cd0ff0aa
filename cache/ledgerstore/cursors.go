package ledgerstore

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cache"
)

const (
	cursorsDir    = ledgerDir + "/cursors"
	cursorVersion = 1
)

// cursorLine is one line of an account folder's cursor file. A log's last line counts,
// so reading on in one log appends one line. A damaged line counts as none.
type cursorLine struct {
	Version int64  `json:"version"`
	ID      uint64 `json:"id"`
	spend.Cursor
}

func cursorFileName(folder string) string {
	return filepath.Join(cursorsDir, strings.ReplaceAll(folder, ":", "-")+".jsonl")
}

// Cursors visits an account folder's cursors, oldest first.
func (s Store) Cursors(folder string, visit func(id uint64, cursor spend.Cursor, at ledger.Place)) error {
	file, err := os.Open(s.dir.Path(cursorFileName(folder)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, cache.MaxDocumentSize)
	for offset := int64(0); lines.Scan(); offset += int64(len(lines.Bytes())) + 1 {
		var line cursorLine
		if err := json.Unmarshal(lines.Bytes(), &line); line.Version > cursorVersion {
			return cache.Document[cursorLine]{
				Dir:     s.dir,
				Name:    cursorFileName(folder),
				Version: cursorVersion,
			}.Newer(line.Version)
		} else if err == nil {
			visit(line.ID, line.Cursor, ledger.Place{Offset: offset, Size: len(lines.Bytes())})
		}
	}
	return nil
}

// Cursor reads one log's cursor. It is the zero Cursor if the file has been replaced since.
func (s Store) Cursor(folder string, id uint64, at ledger.Place) spend.Cursor {
	file, err := os.Open(s.dir.Path(cursorFileName(folder)))
	if err != nil {
		return spend.Cursor{}
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, at.Size)
	var line cursorLine
	if _, err := file.ReadAt(data, at.Offset); err != nil || json.Unmarshal(data, &line) != nil || line.ID != id {
		return spend.Cursor{}
	}
	return line.Cursor
}

// AppendCursors stores cursors without waiting for the disk, since a lost one costs only time.
func (s Store) AppendCursors(folder string, cursors map[uint64]spend.Cursor) (map[uint64]ledger.Place, error) {
	data := []byte{'\n'}
	places := map[uint64]ledger.Place{} // the last line may have been cut short
	for id, cursor := range cursors {
		line, err := json.Marshal(cursorLine{Version: cursorVersion, ID: id, Cursor: cursor})
		if err != nil {
			return nil, err
		}
		places[id] = ledger.Place{Offset: int64(len(data)), Size: len(line)}
		data = append(append(data, line...), '\n')
	}
	start, err := s.dir.Append(cursorFileName(folder), data)
	for id, at := range places {
		places[id] = ledger.Place{Offset: start + at.Offset, Size: at.Size}
	}
	return places, err
}

// KeepCursors drops every line of a folder's file but those in the given places.
func (s Store) KeepCursors(folder string, places []ledger.Place) error {
	file, err := os.Open(s.dir.Path(cursorFileName(folder)))
	if err != nil {
		return nil // it has been deleted
	}
	defer func() { _ = file.Close() }()
	var kept bytes.Buffer
	for _, at := range places {
		if _, err := kept.ReadFrom(io.NewSectionReader(file, at.Offset, int64(at.Size)+1)); err != nil {
			return err
		}
	}
	return s.dir.WriteFile(cursorFileName(folder), kept.Bytes())
}

// ForgetCursors makes the next scan read every log again, unless a newer Brimline wrote the cursors.
func (s Store) ForgetCursors() error {
	files, _ := os.ReadDir(s.dir.Path(cursorsDir)) // RemoveAll reports any fault
	for _, file := range files {
		err := s.Cursors(strings.TrimSuffix(file.Name(), ".jsonl"), func(uint64, spend.Cursor, ledger.Place) {})
		if errors.Is(err, cache.ErrNewer) {
			return err
		}
	}
	return os.RemoveAll(s.dir.Path(cursorsDir))
}
