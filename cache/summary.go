package cache

import (
	"os"
	"path/filepath"

	"brimline/app/spend"
)

// These files are derived from the ledger and the logs, so a damaged one counts as none.
const (
	// SpendDir is the subfolder to Watch for new totals.
	SpendDir   = "spend"
	cursorsDir = ledgerDir + "/cursors"
)

// summaryPart carries its own basis, because the parts are replaced one by one.
type summaryPart[T any] struct {
	Basis   spend.Basis `json:"basis"`
	Content T           `json:"content"`
}

func summaryDocument[T any](f Folder, name string) document[summaryPart[T]] {
	return document[summaryPart[T]]{folder: f, name: filepath.Join(SpendDir, name+".json"), version: 1}
}

func loadPart[T any](f Folder, name string) (T, spend.Basis, error) {
	part, err := summaryDocument[T](f, name).loadOrReset()
	return part.Content, part.Basis, err
}

func savePart[T any](f Folder, name string, basis spend.Basis, content T) error {
	return summaryDocument[T](f, name).save(summaryPart[T]{Basis: basis, Content: content})
}

// SpendOverview reads the totals by day and account.
func (f Folder) SpendOverview() (spend.Overview, spend.Basis, error) {
	return loadPart[spend.Overview](f, "overview")
}

// SpendDetail reads the totals by day, account, model and project.
func (f Folder) SpendDetail() ([]spend.Row, spend.Basis, error) {
	return loadPart[[]spend.Row](f, "detail")
}

// SpendSessions reads the active sessions.
func (f Folder) SpendSessions() ([]spend.Session, spend.Basis, error) {
	return loadPart[[]spend.Session](f, "sessions")
}

// SaveSpendOverview replaces the overview alone.
func (f Folder) SaveSpendOverview(overview spend.Overview, basis spend.Basis) error {
	return savePart(f, "overview", basis, overview)
}

// SaveSpendSummary replaces every part.
func (f Folder) SaveSpendSummary(summary spend.Summary, basis spend.Basis) error {
	if err := savePart(f, "detail", basis, summary.Detail); err != nil {
		return err
	}
	if err := savePart(f, "sessions", basis, summary.Sessions); err != nil {
		return err
	}
	return f.SaveSpendOverview(summary.Overview, basis)
}

type cursorFile struct {
	Files map[uint64]spend.Cursor `json:"files"`
}

func (f Folder) cursors(group string) document[cursorFile] {
	return document[cursorFile]{folder: f, name: filepath.Join(cursorsDir, group+".json"), version: 1}
}

// Cursors reads how far one group of log files has been read, by the hash of their paths.
func (f Folder) Cursors(group string) (map[uint64]spend.Cursor, error) {
	file, err := f.cursors(group).loadOrReset()
	return file.Files, err
}

// SaveCursors replaces one group of cursors.
func (f Folder) SaveCursors(group string, cursors map[uint64]spend.Cursor) error {
	return f.cursors(group).save(cursorFile{Files: cursors})
}

// ForgetCursors makes the next scan read every log again.
func (f Folder) ForgetCursors() error { return os.RemoveAll(f.Path(cursorsDir)) }
