package ledgerstore

import (
	"cmp"
	"math/rand/v2"

	"brimline/app/spend"
	"brimline/cache"
)

// These files spare hooks and most answers the database. They are derived from it, so a damaged one counts as none.
const (
	// SummaryDir is the subfolder to Watch for new totals.
	SummaryDir   = "spend"
	overviewFile = SummaryDir + "/overview.json"
	detailFile   = SummaryDir + "/detail.json"
	sessionsFile = SummaryDir + "/sessions.json"
	// changesFile has what differs from those three, so that a reply does not rewrite the month.
	changesFile = SummaryDir + "/changes.json"
)

// summaryPart carries its own basis and edition, because the parts are replaced one by one.
type summaryPart[T any] struct {
	Basis spend.Basis `json:"basis"`
	// Edition is equal in the parts that were saved together, and in the changes to them.
	Edition uint64 `json:"edition,omitempty"`
	Content T      `json:"content"`
}

func summaryDocument[T any](s Store, name string) cache.Document[summaryPart[T]] {
	return cache.Document[summaryPart[T]]{Dir: s.dir, Name: name, Version: 1}
}

// loadPart reads the changes first: a part that is saved meanwhile holds them all.
func loadPart[T any](s Store, name string, change func(T, spend.Summary) T) (T, spend.Basis, error) {
	changes, changesErr := summaryDocument[spend.Summary](s, changesFile).LoadOrReset()
	part, err := summaryDocument[T](s, name).LoadOrReset()
	if part.Edition != 0 && part.Edition == changes.Edition {
		part.Content = change(part.Content, changes.Content)
	}
	return part.Content, part.Basis, cmp.Or(err, changesErr)
}

func savePart[T any](s Store, name string, basis spend.Basis, edition uint64, content T) error {
	return summaryDocument[T](s, name).Save(summaryPart[T]{Basis: basis, Edition: edition, Content: content})
}

// SpendOverview reads the totals by day and account.
func (s Store) SpendOverview() (spend.Overview, spend.Basis, error) {
	return loadPart(s, overviewFile, func(earlier spend.Overview, changes spend.Summary) spend.Overview {
		changes.Overview.Rows = spend.ChangedRows(earlier.Rows, changes.Overview.Rows)
		return changes.Overview
	})
}

// SpendDetail reads the totals by day, account, model and project.
func (s Store) SpendDetail() ([]spend.Row, spend.Basis, error) {
	return loadPart(s, detailFile, func(earlier []spend.Row, changes spend.Summary) []spend.Row {
		return spend.ChangedRows(earlier, changes.Detail)
	})
}

// SpendSessions reads the active sessions.
func (s Store) SpendSessions() ([]spend.Session, spend.Basis, error) {
	return loadPart(s, sessionsFile, func(earlier []spend.Session, changes spend.Summary) []spend.Session {
		return spend.ChangedSessions(earlier, changes.Sessions)
	})
}

// SaveSpendSummary replaces every part, and returns their edition.
func (s Store) SaveSpendSummary(summary spend.Summary, basis spend.Basis) (edition uint64, err error) {
	edition = rand.Uint64N(1<<52) + 1
	if err := savePart(s, detailFile, basis, edition, summary.Detail); err != nil {
		return 0, err
	}
	if err := savePart(s, sessionsFile, basis, edition, summary.Sessions); err != nil {
		return 0, err
	}
	if err := savePart(s, overviewFile, basis, edition, summary.Overview); err != nil {
		return 0, err
	}
	summary.Overview.Rows = nil
	return edition, s.SaveSpendChanges(spend.Summary{Overview: summary.Overview}, basis, edition)
}

// SaveSpendChanges replaces the changes to the parts of that edition.
func (s Store) SaveSpendChanges(changes spend.Summary, basis spend.Basis, edition uint64) error {
	return savePart(s, changesFile, basis, edition, changes)
}

// SummaryStamp changes when a part of the summary is written or deleted.
func (s Store) SummaryStamp() uint64 {
	return filesStamp(s.dir.Path(overviewFile), s.dir.Path(detailFile), s.dir.Path(sessionsFile))
}
