package ledgerstore

import (
	"path/filepath"

	"brimline/app/spend"
	"brimline/cache"
)

type plansFile struct {
	Accounts spend.PlanHistory `json:"accounts"`
}

func (s Store) plans() cache.Document[plansFile] {
	return cache.Document[plansFile]{Dir: s.dir, Name: filepath.Join(ledgerDir, "plans.json"), Version: 1}
}

// Plans reads which plan each account has had. A damaged file counts as none.
func (s Store) Plans() (spend.PlanHistory, error) {
	file, err := s.plans().LoadOrReset()
	if file.Accounts == nil {
		file.Accounts = spend.PlanHistory{}
	}
	return file.Accounts, err
}

// SavePlans replaces that record.
func (s Store) SavePlans(history spend.PlanHistory) error {
	return s.plans().Save(plansFile{Accounts: history})
}
