package formats_test

import (
	"slices"
	"testing"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/sharestore"
)

func TestTheSharesOfVersion1(t *testing.T) {
	store := sharestore.New(cache.Open(host.Host{Environ: []string{"BRIMLINE_HOME=testdata/v0.2.0"}}))
	windows := read(share.Between(store, dev, now, now))
	w := windows[slices.IndexFunc(windows, func(w share.Window) bool { return w.Seconds == usage.FiveHours })]
	same(
		t,
		[]any{
			*w.Used,
			*w.Elsewhere,
			w.Rows[0].Project,
			w.Rows[0].Slots[0].Points,
			w.Causes[share.CauseCacheRebuilt].USD,
		},
		[]any{92.0, 12.0, "shop", 80.0, 2.0},
	)
	costs := read(store.Costs()).Accounts[dev]
	same(
		t,
		[]float64{
			costs.Recent["5h"].Points,
			costs.Factors.Of("claude-opus-5-5"),
			costs.Sizes["5h"].USD,
			read(store.Samples(dev))[0].USD,
		},
		[]float64{12, 1.2, 50, 50},
	)
	same(t, read(store.Wallet(dev)).Since(now.Add(-time.Hour)), 2.5)
	same(t, read(store.Progress()).Stamp, 1)
}
