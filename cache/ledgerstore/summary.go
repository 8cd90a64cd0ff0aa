package ledgerstore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/spend"
	"brimline/cache"
)

// These files are derived from the ledger and the logs, so a damaged one counts as none.
const (
	// SummaryDir is the subfolder to Watch for new totals.
	SummaryDir = "spend"
	cursorsDir = ledgerDir + "/cursors"
)

// summaryPart carries its own basis, because the parts are replaced one by one.
type summaryPart[T any] struct {
	Basis   spend.Basis `json:"basis"`
	Content T           `json:"content"`
}

func summaryDocument[T any](s Store, name string) cache.Document[summaryPart[T]] {
	return cache.Document[summaryPart[T]]{Dir: s.dir, Name: filepath.Join(SummaryDir, name+".json"), Version: 1}
}

func loadPart[T any](s Store, name string) (T, spend.Basis, error) {
	part, err := summaryDocument[T](s, name).LoadOrReset()
	return part.Content, part.Basis, err
}

func savePart[T any](s Store, name string, basis spend.Basis, content T) error {
	return summaryDocument[T](s, name).Save(summaryPart[T]{Basis: basis, Content: content})
}

// SpendOverview reads the totals by day and account.
func (s Store) SpendOverview() (spend.Overview, spend.Basis, error) {
	return loadPart[spend.Overview](s, "overview")
}

// SpendDetail reads the totals by day, account, model and project.
func (s Store) SpendDetail() ([]spend.Row, spend.Basis, error) {
	return loadPart[[]spend.Row](s, "detail")
}

// SpendSessions reads the active sessions.
func (s Store) SpendSessions() ([]spend.Session, spend.Basis, error) {
	return loadPart[[]spend.Session](s, "sessions")
}

// SaveSpendOverview replaces the overview alone.
func (s Store) SaveSpendOverview(overview spend.Overview, basis spend.Basis) error {
	return savePart(s, "overview", basis, overview)
}

// SaveSpendSummary replaces every part.
func (s Store) SaveSpendSummary(summary spend.Summary, basis spend.Basis) error {
	if err := savePart(s, "detail", basis, summary.Detail); err != nil {
		return err
	}
	if err := savePart(s, "sessions", basis, summary.Sessions); err != nil {
		return err
	}
	return s.SaveSpendOverview(summary.Overview, basis)
}

type cursorFile struct {
	Files map[uint64]spend.Cursor `json:"files"`
}

func (s Store) cursors(group string) cache.Document[cursorFile] {
	return cache.Document[cursorFile]{Dir: s.dir, Name: filepath.Join(cursorsDir, group+".json"), Version: 1}
}

// Cursors reads how far one group of log files has been read, by the hash of their paths.
func (s Store) Cursors(group string) (map[uint64]spend.Cursor, error) {
	file, err := s.cursors(group).LoadOrReset()
	return file.Files, err
}

// SaveCursors replaces one group of cursors.
func (s Store) SaveCursors(group string, cursors map[uint64]spend.Cursor) error {
	return s.cursors(group).Save(cursorFile{Files: cursors})
}

// ForgetCursors makes the next scan read every log again, unless a newer Brimline wrote them.
func (s Store) ForgetCursors() error {
	files, _ := os.ReadDir(s.dir.Path(cursorsDir)) // RemoveAll reports any fault
	for _, file := range files {
		if _, err := s.Cursors(strings.TrimSuffix(file.Name(), ".json")); errors.Is(err, cache.ErrNewer) {
			return err
		}
	}
	return os.RemoveAll(s.dir.Path(cursorsDir))
}
