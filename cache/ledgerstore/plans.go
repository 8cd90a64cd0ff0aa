package ledgerstore

import (
	"cmp"
	"path/filepath"

	"brimline/app/spend"
	"brimline/cache"
)

// Nothing can rebuild the record of plans, and `spend` must read it without the database, so it is stored twice.
const plansName, plansCopyName = "plans.json", "plans-copy.json"

type plansFile struct {
	Accounts spend.PlanHistory `json:"accounts"`
}

func (s Store) plans(name string) cache.Document[plansFile] {
	return cache.Document[plansFile]{Dir: s.dir, Name: filepath.Join(ledgerDir, name), Version: 1}
}

// Plans reads which plan each account has had.
func (s Store) Plans() (spend.PlanHistory, error) {
	history, _, err := s.loadPlans()
	return history, err
}

// loadPlans takes the copy if the file is missing or damaged. intact is false if only one of the two can be read.
func (s Store) loadPlans() (history spend.PlanHistory, intact bool, err error) {
	file, err := s.plans(plansName).LoadOrReset()
	copied, copyErr := s.plans(plansCopyName).LoadOrReset()
	history = file.Accounts
	if history == nil {
		history = copied.Accounts
	}
	if history == nil {
		history = spend.PlanHistory{}
	}
	return history, (file.Accounts == nil) == (copied.Accounts == nil), cmp.Or(err, copyErr)
}

// ChangePlans implements ledger.PlanStore. It also replaces a file that was lost.
func (s Store) ChangePlans(change func(spend.PlanHistory) (changed bool)) error {
	history, intact, err := s.loadPlans()
	if err != nil {
		return err
	}
	changed := change(history)
	if !changed && intact {
		return nil
	}
	if err := s.plans(plansName).Save(plansFile{Accounts: history}); err != nil {
		return err
	}
	return s.plans(plansCopyName).Save(plansFile{Accounts: history})
}
