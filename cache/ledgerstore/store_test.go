package ledgerstore_test

import (
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/host"
	"brimline/app/spend/ledger"
	"brimline/cache"
	"brimline/cache/ledgerstore"
)

func TestWritersThatBothFindNoLedgerShareOne(t *testing.T) {
	t.Parallel()
	const writers = 6
	dir := cache.Open(host.Host{Home: t.TempDir()})
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			store := ledgerstore.New(dir, nil)
			err := store.Update(func(tx ledger.Tx) error {
				state := tx.State()
				state.Revision++
				return tx.SaveState(state)
			})
			if err != nil {
				return err
			}
			return store.KeepCopy(time.Now(), true)
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}

	store := ledgerstore.New(dir, nil)
	var changes int64
	_, err := store.View(func(tables ledger.Tables) error {
		changes = tables.State().Revision
		return nil
	})
	if err != nil || changes != writers {
		t.Errorf("the ledger has %d of %d changes, with error %v", changes, writers, err)
	}
	holdings, err := store.Holdings()
	if err != nil || len(holdings.Warnings) > 0 {
		t.Errorf("an intact ledger has warnings %q, with error %v", holdings.Warnings, err)
	}
}
