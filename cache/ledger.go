package cache

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/ledger"
	"brimline/app/spend"
)

const (
	ledgerDir     = "ledger"
	pageSuffix    = ".day"
	damagedSuffix = ".damaged"
	pageVersion   = 1
	maxPageSize   = 1 << 30
)

// pageHead is the first line of a page's file. The records and a checksum follow.
type pageHead struct {
	Version int64         `json:"version"`
	Day     string        `json:"day"`
	Labels  []spend.Label `json:"labels"`
}

func pageName(day spend.Day) string { return filepath.Join(ledgerDir, day.String()+pageSuffix) }

// Pages lists the UTC days that the ledger holds, oldest first, and the damaged files that were set aside.
func (f Folder) Pages() (days []spend.Day, setAside []string, err error) {
	entries, err := os.ReadDir(f.Path(ledgerDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, entry := range entries {
		date, isPage := strings.CutSuffix(entry.Name(), pageSuffix)
		if day, err := spend.ParseDay(date); isPage && err == nil {
			days = append(days, day)
		} else if strings.HasSuffix(entry.Name(), damagedSuffix) {
			setAside = append(setAside, f.Path(ledgerDir, entry.Name()))
		}
	}
	return days, setAside, nil
}

// ReadPage visits the events of one UTC day. It fails with a *ledger.DamagedError if they cannot be trusted.
func (f Folder) ReadPage(day spend.Day, visit func(spend.Event)) error {
	data, err := f.readFile(pageName(day), maxPageSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	damaged := &ledger.DamagedError{Path: f.Path(pageName(day))}
	body := data[:max(len(data)-crc32.Size, 0)]
	line, records, _ := bytes.Cut(data, []byte("\n"))
	var head pageHead
	err = json.Unmarshal(line, &head)
	if head.Version > pageVersion {
		return document[pageHead]{folder: f, name: pageName(day), version: pageVersion}.newer(head.Version)
	}
	if err != nil || head.Day != day.String() || len(records) < crc32.Size ||
		binary.LittleEndian.Uint32(data[len(body):]) != crc32.ChecksumIEEE(body) {
		return damaged
	}
	if (spend.Packed{Labels: head.Labels, Records: records[:len(records)-crc32.Size]}).Each(day, visit) != nil {
		return damaged
	}
	return nil
}

// SavePage replaces one UTC day of the ledger. Only the holder of the writer's lock calls it, after ReadPage.
func (f Folder) SavePage(day spend.Day, events spend.Packed) error {
	data, err := json.Marshal(pageHead{Version: pageVersion, Day: day.String(), Labels: events.Labels})
	if err != nil {
		return err
	}
	data = append(append(data, '\n'), events.Records...)
	return f.writeFile(pageName(day), binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// SetPageAside keeps a damaged page under a name that nothing else has.
func (f Folder) SetPageAside(day spend.Day) error {
	for n := 1; ; n++ {
		name := f.Path(ledgerDir, fmt.Sprintf("%s.%d%s", day, n, damagedSuffix))
		if _, err := os.Lstat(name); err != nil {
			return os.Rename(f.Path(pageName(day)), name)
		}
	}
}
