package share

import (
	"slices"
	"testing"
)

func FuzzSlots(f *testing.F) {
	f.Add("uLvEsw2A4gmA6JIm", int32(900), int32(12_345), int32(67))
	f.Fuzz(func(t *testing.T, stored string, step, thousandths, millionths int32) {
		var got Slots
		_ = got.UnmarshalText([]byte(stored))
		want := Slots{
			{At: 1798868700},
			{
				At:     1798868700 + int64(step),
				Amount: Amount{Points: float64(thousandths) / 1e3, USD: float64(millionths) / 1e6},
			},
		}
		text, _ := want.MarshalText()
		if err := got.UnmarshalText(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	})
}
