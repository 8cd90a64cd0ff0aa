package ledger_test

import (
	"context"
	"testing"
	"time"

	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
)

// hugeLogs is a provider with a log of 5 GB for each age. Each has one reply of that age.
type hugeLogs struct {
	*fakeLog
	outputByAge map[time.Duration]int64
}

func (l hugeLogs) Logs(usage.Folder) spend.Logs { return l }

func (l hugeLogs) Look(_ time.Time, _ bool, wanted func(id, stamp uint64) bool) spend.Listing {
	listing := spend.Listing{Complete: true}
	for age, output := range l.outputByAge {
		at := noon.Add(-age)
		e := spend.Event{Key: uint64(age), At: at.UnixMilli(), Label: &spend.Label{Account: "ann"}}
		e.Output = output
		read := func(context.Context, spend.Start) (spend.Findings, error) {
			packer := &spend.Packer{}
			packer.Add(e)
			return spend.Findings{Events: map[spend.Day]*spend.Packer{e.UTCDay(): packer}}, nil
		}
		if wanted(e.Key, 1) {
			file := spend.LogFile{ID: e.Key, Stamp: 1, Size: 5 << 30, Changed: at.UnixNano(), Read: read}
			listing.Files = append(listing.Files, file)
		}
	}
	return listing
}

func TestAHugeScanReadsTheNewestLogsFirstAndSaysWhatIsMissing(t *testing.T) {
	f := newFixture(t)
	const day = 24 * time.Hour
	logs := hugeLogs{f.log, map[time.Duration]int64{time.Hour: 1, 3 * day: 10, 20 * day: 100}}
	scanner := ledger.Scanner{Providers: provider.Fixed(logs), Store: f.store, Now: func() time.Time { return noon }}
	for _, stage := range []struct {
		output       int64
		completeFrom time.Time
	}{{1, noon.Add(-12 * time.Hour)}, {11, noon.Add(-8 * day)}, {111, time.Time{}}} {
		update, err := scanner.Scan(t.Context(), f.accounts, f.settings, true)
		if err != nil {
			t.Fatal(err)
		}
		result, err := ledger.Read(f.store, ledger.Need{}, noon)
		f.expect(result, err, stage.output)
		stored := result.Overview.CompleteFrom
		if !update.CompleteFrom.Equal(stage.completeFrom) || !stored.Equal(stage.completeFrom) {
			t.Errorf("complete from %v, and stored as %v; want %v", update.CompleteFrom, stored, stage.completeFrom)
		}
	}
}
