package formats_test

import (
	"os"
	"testing"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/tests/harness"
)

func TestASourceOfVersion1(t *testing.T) {
	f := open(t)
	harness.Must(t, os.CopyFS(f.Dir.Path("sources"), os.DirFS("testdata/v0.2.0/sources")))
	account := f.Sources.State("devbox").Accounts[0]
	same(t, []any{account.Provider, *account.Limits[0].Percent}, []any{"acme", 42.0})
	var imported []any
	harness.Must(t, ledger.Joined{Reader: f.Ledger}.ReadDay(read(spend.ParseDay("2027-01-02")), func(e spend.Event) {
		if e.Label.Machine != "" {
			imported = append(imported, e.Label.Machine, e.Label.Project, e.Sum())
		}
	}))
	same(t, imported, []any{"devbox", "shop", int64(15)})
}
