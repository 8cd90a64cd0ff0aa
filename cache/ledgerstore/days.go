// Package ledgerstore stores the ledger of logged requests, its summaries, its cursors and the prices.
package ledgerstore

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

	"golang.org/x/sys/unix"

	"brimline/app/ledger"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cache"
)

// Store implements ledger.Store.
type Store struct {
	dir     cache.Dir
	catalog usage.Catalog
	daysDir string
}

// New returns the store in Brimline's folder.
func New(dir cache.Dir, builtIn usage.Catalog) Store {
	return Store{dir: dir, catalog: builtIn, daysDir: ledgerDir}
}

const (
	ledgerDir      = "ledger"
	daySuffix      = ".day"
	damagedSuffix  = ".damaged"
	dayVersion     = 1
	maxDayFileSize = 1 << 30
)

// dayHeader is the first line of a day file. The records and a checksum follow.
type dayHeader struct {
	Version int64         `json:"version"`
	Day     string        `json:"day"`
	Labels  []spend.Label `json:"labels"`
}

func (s Store) dayFileName(day spend.Day) string {
	return filepath.Join(s.daysDir, day.String()+daySuffix)
}

// Days lists the UTC days that the ledger holds, oldest first, and the damaged files that were set aside.
func (s Store) Days() (days []spend.Day, setAside []string, err error) {
	entries, err := os.ReadDir(s.dir.Path(s.daysDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, entry := range entries {
		date, isDay := strings.CutSuffix(entry.Name(), daySuffix)
		if day, err := spend.ParseDay(date); isDay && err == nil {
			days = append(days, day)
		} else if strings.HasSuffix(entry.Name(), damagedSuffix) {
			setAside = append(setAside, s.dir.Path(s.daysDir, entry.Name()))
		}
	}
	return days, setAside, nil
}

// DaysStamp changes when any day file is written, deleted or restored. It is never 0.
func (s Store) DaysStamp() (uint64, error) {
	days, _, err := s.Days()
	var facts []byte
	for _, day := range days {
		facts = s.appendFileFacts(facts, day)
	}
	return spend.Hash(facts) | 1, err
}

// DayStamps is DaysStamp for each day from the given one on.
func (s Store) DayStamps(from spend.Day) (map[spend.Day]uint64, error) {
	days, _, err := s.Days()
	stamps := map[spend.Day]uint64{}
	for _, day := range days {
		if day >= from {
			stamps[day] = spend.Hash(s.appendFileFacts(nil, day))
		}
	}
	return stamps, err
}

// A restored file can keep its modification time, but not its change time.
func (s Store) appendFileFacts(facts []byte, day spend.Day) []byte {
	var info unix.Stat_t
	_ = unix.Stat(s.dir.Path(s.dayFileName(day)), &info)
	return binary.AppendVarint(binary.AppendVarint(facts, info.Ctim.Nano()), info.Size)
}

// ReadDay visits the events of one UTC day. It fails with a *ledger.DamagedError if they cannot be trusted.
func (s Store) ReadDay(day spend.Day, visit func(spend.Event)) error {
	data, err := s.dir.ReadFile(s.dayFileName(day), maxDayFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	damaged := &ledger.DamagedError{Path: s.dir.Path(s.dayFileName(day))}
	body := data[:max(len(data)-crc32.Size, 0)]
	line, records, _ := bytes.Cut(data, []byte("\n"))
	var head dayHeader
	err = json.Unmarshal(line, &head)
	if head.Version > dayVersion {
		return cache.Document[dayHeader]{Dir: s.dir, Name: s.dayFileName(day), Version: dayVersion}.Newer(head.Version)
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

// SaveDay replaces one UTC day of the ledger. Only the holder of the writer's lock calls it, after ReadDay.
func (s Store) SaveDay(day spend.Day, events spend.Packed) error {
	data, err := json.Marshal(dayHeader{Version: dayVersion, Day: day.String(), Labels: events.Labels})
	if err != nil {
		return err
	}
	data = append(append(data, '\n'), events.Records...)
	return s.dir.WriteFile(s.dayFileName(day), binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// SetDayAside keeps a damaged day file under a name that nothing else has.
func (s Store) SetDayAside(day spend.Day) error {
	for n := 1; ; n++ {
		name := s.dir.Path(s.daysDir, fmt.Sprintf("%s.%d%s", day, n, damagedSuffix))
		if _, err := os.Lstat(name); err != nil {
			return os.Rename(s.dir.Path(s.dayFileName(day)), name)
		}
	}
}
