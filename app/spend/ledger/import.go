package ledger

import (
	"errors"
	"maps"
	"slices"

	"brimline/app/config"
	"brimline/app/spend"
)

// Follow tells the Scanner which sources the settings have. From its next step on, only their requests count.
func (s *Scanner) Follow(settings config.Settings) {
	sources := map[string]config.Source{}
	maps.Copy(sources, settings.Sources)
	s.sources.Store(&sources)
}

// Source is where the ledger stands with the source with that name.
func (s *Scanner) Source(name string) (source spend.Import, err error) {
	err = againIfReplaced(func() error {
		return s.withBook(false, func(b *book) error {
			warning, err := b.store.View(func(tables Tables) error {
				state := tables.State()
				source = state.Named(name).Import
				return nil
			})
			if warning != "" {
				return errReplaced
			}
			return err
		})
	})
	return source, err
}

// Import adds or corrects a source's requests, and moves its cursor on from where it was when the source was run.
func (s *Scanner) Import(source spend.Import, days map[spend.Day][]spend.Packed, cursor string) error {
	if len(days) == 0 && cursor == source.Cursor {
		return nil
	}
	return againIfReplaced(func() error {
		return s.withBook(false, func(b *book) error {
			// A source may never send these again, so its first requests do not wait a day for the copy.
			b.copyDue = b.copyDue || (source.Cursor == "" && cursor != "" && len(days) > 0)
			return b.commit(Batch{Source: source.ID, Days: days}, &guesses{}, func(tx Tx) error {
				state := tx.State()
				state.Sources = slices.Clone(state.Sources)
				i := slices.IndexFunc(state.Sources, func(s Source) bool { return s.ID == source.ID })
				if i < 0 || state.Sources[i].FirstName != source.FirstName {
					return errors.New("the ledger was replaced while the source ran")
				}
				// A ledger that was restored meanwhile keeps its older cursor, or what lies between would be missed.
				if state.Sources[i].Cursor == source.Cursor {
					state.Sources[i].Cursor = cursor
				}
				return tx.SaveState(state)
			})
		})
	})
}
