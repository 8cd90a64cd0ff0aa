package formats_test

import (
	"os"
	"testing"

	"brimline/tests/harness"
)

func TestTheRecordOfSignInsOfVersion1(t *testing.T) {
	f := open(t)
	harness.Must(t, f.Dir.WriteFile("ledger/signins.json", read(os.ReadFile("testdata/v0.2.0/ledger/signins.json"))))
	signIn := read(f.Ledger.SignIns())["claude:37e4f76126c2"][0]
	same(t, []any{signIn.Account, signIn.Since}, []any{"claude:1fe07101c355", int64(1798897087900)})
}
