package formats_test

import (
	"os"
	"testing"

	"brimline/tests/harness"
)

func TestTheRecordOfPlansOfVersion1(t *testing.T) {
	f := open(t)
	harness.Must(t, f.Dir.WriteFile("ledger/plans.json", read(os.ReadFile("testdata/v0.3.0/ledger/plans.json"))))
	spells := read(f.Ledger.Plans())["claude:1fe07101c355"]
	same(t, []any{spells[0].Plan, *spells[0].MonthlyUSD}, []any{"Max 5x", 90.0})
	same(t, []any{spells[1].Plan, spells[1].Since.Unix()}, []any{"Pro", int64(1799020800)})
}
