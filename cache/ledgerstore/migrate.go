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
	"slices"
	"strings"
	"time"

	"brimline/app/config"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cache"
)

// Releases 0.1.0 and 0.2.0 kept a file for each UTC day, here and in each source's folder. Only this file reads them.
const (
	daySuffix = ".day"
	// An amendment holds a large day's latest requests, and names the day file that it belongs to by its checksum.
	amendmentSuffix = ".new"
	// removedSuffix marks the folder of a source that was taken out of the settings.
	removedSuffix  = ".removed"
	dayFileVersion = 1
	maxDayFileSize = 1 << 30
)

// oldDay is a day file, its amendment, or both.
type oldDay struct {
	name    string // of the day file
	day     spend.Day
	source  string // "" for this machine
	removed bool
}

func dayNamed(name string) (spend.Day, bool) {
	date, found := strings.CutSuffix(strings.TrimSuffix(filepath.Base(name), amendmentSuffix), daySuffix)
	if !found {
		return 0, false
	}
	day, err := spend.ParseDay(date)
	return day, err == nil
}

func isDayFile(name string) bool {
	_, isDay := dayNamed(name)
	return isDay
}

// dayFiles lists what waits to be migrated. A source's own folder comes before the one of its removal.
func (s Store) dayFiles() (days []oldDay, err error) {
	list := func(folder string, kind oldDay) error {
		names, err := s.dir.Names(folder)
		slices.Sort(names)
		for _, name := range names {
			day, isDay := dayNamed(name)
			kind.name = filepath.Join(folder, day.String()+daySuffix)
			kind.day = day
			if isDay && (len(days) == 0 || days[len(days)-1] != kind) {
				days = append(days, kind)
			}
		}
		return err
	}
	if err := list(ledgerDir, oldDay{}); err != nil {
		return nil, err
	}
	folders, err := os.ReadDir(s.dir.Path(SourcesDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, folder := range folders {
		source, removed := strings.CutSuffix(folder.Name(), removedSuffix)
		if !config.IsName(source) || folder.Type().IsRegular() {
			continue
		}
		if err := list(filepath.Join(SourcesDir, folder.Name()), oldDay{source: source, removed: removed}); err != nil {
			return nil, err
		}
	}
	return days, nil
}

// Migrate implements ledger.Writer. No file goes before all are committed, and taking one in twice changes nothing, so
// it can be killed at any point.
func (s Store) Migrate(now time.Time) (found bool, err error) {
	old, err := s.dayFiles()
	if err != nil || len(old) == 0 {
		return false, err
	}
	var damaged []string
	err = s.write(func(db *database) error {
		if err := db.script(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`); err != nil {
			return err
		}
		return db.transaction(func() (err error) {
			damaged, err = s.takeIn(db, old, now, true)
			return err
		})
	})
	if err != nil {
		return false, err
	}
	for _, name := range damaged {
		base := strings.ReplaceAll(strings.TrimPrefix(name, ledgerDir+"/"), "/", "-")
		if err := s.keepAside(name, base); err != nil {
			return false, err
		}
	}
	// The old cursors go first: with them but without its days, an earlier release would read no log again.
	leftovers := []string{ledgerDir + "/cursors", SummaryDir + "/daily.rows"}
	for _, o := range old {
		// An amendment that has lapsed must not outlast the day file which shows that.
		leftovers = append(leftovers, o.name+amendmentSuffix, o.name)
		if o.removed {
			leftovers = append(leftovers, filepath.Join(filepath.Dir(o.name), "state.json"))
		}
	}
	for _, name := range leftovers {
		if err := os.RemoveAll(s.dir.Path(name)); err != nil {
			return false, err
		}
	}
	for _, o := range old {
		if o.removed {
			_ = os.Remove(s.dir.Path(filepath.Dir(o.name))) // it stays if the user has put something there
		}
	}
	return true, nil
}

// withDayFiles lets a command that only asks see the day files, by migrating a copy of the database in memory.
func (s Store) withDayFiles(stored *database, old []oldDay, read func(ledger.Tables) error) error {
	copied, err := stored.copyTo(inMemory)
	if err != nil {
		return err
	}
	defer copied.close()
	db := &database{connection: copied}
	return db.transaction(func() error {
		if _, err := s.takeIn(db, old, time.Time{}, false); err != nil {
			return err
		}
		return read(db)
	})
}

// takeIn enters the days, compares their totals if asked to, and lists the files that are damaged.
func (s Store) takeIn(db *database, old []oldDay, now time.Time, compare bool) (damaged []string, err error) {
	for _, o := range old {
		source, err := sourceID(db, o)
		if err != nil {
			return nil, err
		}
		var files [2]dayFile
		for i, name := range [...]string{o.name, o.name + amendmentSuffix} {
			files[i], err = s.readDayFile(name, o.day)
			if errors.Is(err, cache.ErrDamaged) {
				damaged = append(damaged, name)
			} else if err != nil {
				return nil, err
			}
		}
		requests := amended(files[0], files[1], o.day)
		err = ledger.Adopt(db, source, o.day, requests, now)
		if err == nil && compare {
			err = ledger.CompareTotals(db, source, o.day, requests)
		}
		if err != nil {
			return nil, fmt.Errorf("migrating %s: %w", s.dir.Path(o.name), err)
		}
	}
	return damaged, nil
}

func sourceID(db *database, o oldDay) (int64, error) {
	if o.source == "" {
		return ledger.ThisMachine, nil
	}
	state := db.State()
	known := len(state.Sources)
	source := state.Named(o.source)
	if len(state.Sources) == known {
		return source.ID, nil
	}
	source.Removed = o.removed
	return source.ID, db.SaveState(state)
}

// dayFile is a line of JSON, then the records, then the CRC-32 of both. It is zero for a missing or damaged file.
type dayFile struct {
	Version int64         `json:"version"`
	Day     string        `json:"day"`
	Amends  uint32        `json:"amends"`
	Labels  []spend.Label `json:"labels"`

	events   spend.Packed
	checksum uint32
}

func (s Store) readDayFile(name string, day spend.Day) (file dayFile, err error) {
	data, err := s.dir.ReadFile(name, maxDayFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return dayFile{}, nil
	}
	if err != nil {
		return dayFile{}, err
	}
	body := data[:max(len(data)-crc32.Size, 0)]
	header, records, whole := bytes.Cut(body, []byte("\n"))
	file.checksum = crc32.ChecksumIEEE(body)
	intact := whole && binary.LittleEndian.Uint32(data[len(body):]) == file.checksum &&
		json.Unmarshal(header, &file) == nil && file.Version == dayFileVersion && file.Day == day.String()
	file.events = spend.Packed{Labels: file.Labels, Records: records}
	if !intact || file.events.Each(day, func(spend.Event) {}) != nil {
		return dayFile{}, cache.ErrDamaged
	}
	return file, nil
}

// amended replaces a day's requests with those of its amendment. If the day file is lost, the amendment is what is
// left.
func amended(whole, amendment dayFile, day spend.Day) spend.Packed {
	lapsed := whole.Version != 0 && amendment.Amends != whole.checksum
	if amendment.Version == 0 || lapsed {
		return whole.events
	}
	var packer spend.Packer
	newer := map[uint64]bool{}
	// Both were read through when they were opened.
	_ = amendment.events.Each(day, func(e spend.Event) {
		newer[e.Key] = true
		packer.Add(e)
	})
	_ = whole.events.Each(day, func(e spend.Event) {
		if !newer[e.Key] {
			packer.Add(e)
		}
	})
	return packer.Packed
}
