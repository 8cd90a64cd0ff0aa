package ledgerstore

import (
	"os"
	"slices"

	"brimline/app/spend"
)

// A large day is not written anew for each reply. Its latest requests wait in a second file of the same
// format, which names the day file that it amends by its checksum, and so lapses when that is replaced.
const (
	amendmentSuffix = ".new"
	// smallDay is the size in bytes up to which a day file is always written whole. No amendment is larger.
	smallDay = 16 << 10
)

// AmendDay stores requests that are new or have changed. It reports false if the whole day must be saved instead.
func (s Store) AmendDay(day spend.Day, changed []spend.Event) (done bool, err error) {
	whole, earlier, err := s.readAmended(day)
	if err != nil || whole.size <= smallDay {
		return false, err
	}
	var amendment spend.DayFile
	for _, e := range changed {
		amendment.Add(e)
	}
	_ = earlier.Each(day, func(e spend.Event) { // it was read whole a moment ago
		if amendment.Find(e.Key).Label == nil {
			amendment.Add(e)
		}
	})
	events := amendment.Pack()
	parts, err := encode(header{Day: day.String(), Amends: whole.checksum, Labels: events.Labels}, events.Records)
	data := slices.Concat(parts...)
	if err != nil || len(data) > smallDay {
		return false, err
	}
	return true, s.dir.WriteFile(s.dayFileName(day)+amendmentSuffix, data)
}

func (s Store) readAmended(day spend.Day) (whole packedFile, amendment spend.Packed, err error) {
	// The amendment is read first: a day that is saved meanwhile holds all of it.
	second, secondErr := s.readPacked(s.dayFileName(day)+amendmentSuffix, day.String())
	if whole, err = s.readPacked(s.dayFileName(day), day.String()); err != nil || whole.size == 0 {
		return whole, amendment, err
	}
	if second.Amends == whole.checksum {
		amendment = second.packed()
	}
	return whole, amendment, secondErr
}

// ReadDay visits the events of one UTC day, in order of time. It fails with a *ledger.DamagedError if they cannot be
// trusted.
func (s Store) ReadDay(day spend.Day, visit func(spend.Event)) error {
	whole, amendment, err := s.readAmended(day)
	if err == nil && whole.packed().EachAmended(amendment, day, visit) != nil {
		return s.damaged(s.dayFileName(day))
	}
	return err
}

// SaveDay replaces one UTC day of the ledger. Only the holder of the writer's lock calls it, after ReadDay.
func (s Store) SaveDay(day spend.Day, events spend.Packed) error {
	parts, err := encode(header{Day: day.String(), Labels: events.Labels}, events.Records)
	if err == nil {
		err = s.dir.WriteFile(s.dayFileName(day), parts...)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(s.dir.Path(s.dayFileName(day) + amendmentSuffix))
}
