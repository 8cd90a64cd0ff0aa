// Package ledgerstore stores the ledger of logged requests, its summaries, its cursors and the prices.
package ledgerstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cache"
)

// Store implements ledger.Store.
type Store struct {
	dir     cache.Dir
	catalog usage.Catalog
	daysDir string
	headers *headers
	// builtInPrices are parsed once, and shared: nobody may change them.
	builtInPrices func() (spend.Table, error)
}

// New returns the store in Brimline's folder.
func New(dir cache.Dir, builtIn usage.Catalog) Store {
	return Store{dir: dir, catalog: builtIn, daysDir: ledgerDir, headers: &headers{},
		builtInPrices: sync.OnceValues(func() (spend.Table, error) { return spend.BuiltInTable(builtIn) })}
}

const (
	ledgerDir     = "ledger"
	daySuffix     = ".day"
	damagedSuffix = ".damaged"
)

func (s Store) dayFileName(day spend.Day) string {
	return filepath.Join(s.daysDir, day.String()+daySuffix)
}

// Days lists the UTC days that the ledger holds, oldest first, and the damaged files that were set aside.
func (s Store) Days() (days []spend.Day, setAside []string, err error) {
	names, err := s.dir.Names(s.daysDir)
	for _, name := range names {
		if day, isDay := dayNamed(name); isDay {
			days = append(days, day)
		} else if strings.HasSuffix(name, damagedSuffix) {
			setAside = append(setAside, s.dir.Path(s.daysDir, name))
		}
	}
	slices.Sort(days)
	slices.Sort(setAside)
	return days, setAside, err
}

func dayNamed(name string) (spend.Day, bool) {
	date, found := strings.CutSuffix(name, daySuffix)
	if !found {
		return 0, false
	}
	day, err := spend.ParseDay(date)
	return day, err == nil
}

// DaysStamp changes when any day file is written, deleted or restored.
func (s Store) DaysStamp() (uint64, error) {
	stamps, err := s.DayStamps(0)
	return ledger.JoinStamps(stamps), err
}

// DayStamps has the DayStamp of each day from the given one on.
func (s Store) DayStamps(from spend.Day) (map[spend.Day]uint64, error) {
	names, err := s.dir.Names(s.daysDir)
	slices.Sort(names)
	stamps := make(map[spend.Day]uint64, len(names))
	for _, name := range names {
		if day, isDay := dayNamed(name); isDay && day >= from {
			if _, amended := slices.BinarySearch(names, name+amendmentSuffix); amended {
				stamps[day] = s.DayStamp(day)
			} else {
				stamps[day] = s.filesStamp(filepath.Join(s.daysDir, name))
			}
		}
	}
	return stamps, err
}

// DayStamp changes when one of a day's files does. It is 0 if the ledger lacks the day.
func (s Store) DayStamp(day spend.Day) uint64 {
	name := s.dayFileName(day)
	return s.filesStamp(name, name+amendmentSuffix)
}

// filesStamp stands for those of the files that come before the first missing one. It is 0 for none.
func (s Store) filesStamp(names ...string) uint64 {
	var facts []byte
	for _, name := range names {
		// A restored file can keep its modification time, but not its change time.
		var info unix.Stat_t
		if unix.Stat(s.dir.Path(name), &info) != nil {
			break
		}
		facts = binary.AppendVarint(binary.AppendVarint(facts, info.Ctim.Nano()), info.Size)
	}
	if facts == nil {
		return 0
	}
	return spend.Hash(facts)
}

// SetDayAside keeps a day's damaged file under a name that nothing else has.
func (s Store) SetDayAside(day spend.Day) error {
	damaged := s.dir.Path(s.dayFileName(day))
	if fault, ok := errors.AsType[*ledger.DamagedError](s.ReadDay(day, func(spend.Event) {})); ok {
		damaged = fault.Path
	}
	for n := 1; ; n++ {
		name := s.dir.Path(s.daysDir, fmt.Sprintf("%s.%d%s", day, n, damagedSuffix))
		if _, err := os.Lstat(name); err != nil {
			return os.Rename(damaged, name)
		}
	}
}
