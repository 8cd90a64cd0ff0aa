package ledgerstore

import (
	"os"
	"path/filepath"

	"brimline/app/config"
	"brimline/app/spend/ledger"
)

// SourcesDir has a folder for each source, with day files like this machine's own.
const SourcesDir = "sources"

// Source is the store of one source's day files.
func (s Store) Source(name string) Store {
	s.daysDir = filepath.Join(SourcesDir, name)
	return s
}

// Machines implements ledger.Importer.
func (s Store) Machines() (machines []ledger.Machine) {
	entries, _ := os.ReadDir(s.dir.Path(SourcesDir))
	for _, entry := range entries {
		if config.IsName(entry.Name()) {
			machines = append(machines, ledger.Machine{Name: entry.Name(), DayReader: s.Source(entry.Name())})
		}
	}
	return machines
}
