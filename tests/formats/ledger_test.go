package formats_test

import (
	"os"
	"slices"
	"testing"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cache"
	"brimline/cache/ledgerstore"
	"brimline/tests/harness"
)

// The logs had a reply of 5 tokens in November, 900 of one token today, and then one of 100.
func TestALedgerWithAnAmendedDay(t *testing.T) {
	data := t.TempDir()
	harness.Must(t, os.CopyFS(data, os.DirFS("testdata/v0.2.0-ledger")))
	store := ledgerstore.New(cache.Open(host.Host{Environ: []string{"BRIMLINE_HOME=" + data}}), nil)

	var output, offset int64
	harness.Must(t, store.ReadDay(spend.DayOf(now), func(e spend.Event) { output += e.Output }))
	same(t, output, 1000)
	detail, _, err := store.SpendDetail()
	same(t, read(detail, err)[0].Output, 1000)
	same(t, slices.Collect(store.DailyRows()[read(spend.ParseDay("2026-11-20"))].Rows)[0].Output, 5)
	harness.Must(
		t,
		store.Cursors(
			"claude:37e4f76126c2",
			func(_ uint64, cursor spend.Cursor, _ ledger.Place) { offset = cursor.Offset },
		),
	)
	same(t, offset, 147820)
}
