package breakdown

import (
	"math"
	"regexp"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"brimline/app/text"
)

func TestRoundedSharesAddUpToTheHeadline(t *testing.T) {
	wholeNumber := regexp.MustCompile(`^~?(\d+)%`)
	rapid.Check(t, func(t *rapid.T) {
		var b Breakdown
		tenths := rapid.SliceOfN(rapid.IntRange(0, 80), 1, 12).Draw(t, "tenths")
		sum := 10 + rapid.IntRange(0, 30).Draw(t, "elsewhere")
		b.ElsewherePercent = new(float64(sum) / 10)
		for _, part := range tenths {
			b.Rows = append(b.Rows, ShareRow{Percent: new(float64(part) / 10)})
			sum += part
		}
		b.UsedPercent = new(float64(sum) / 10)
		shown := 0
		for i, share := range b.RoundedShares() {
			match := wholeNumber.FindStringSubmatch(share.Words)
			if match != nil {
				points, _ := strconv.Atoi(match[1])
				shown += points
			}
			if i < len(tenths) && math.Abs(share.Points-*b.Rows[i].Percent) >= 1 {
				t.Fatalf("%g is shown as %s", *b.Rows[i].Percent, share.Words)
			}
			if i < len(tenths) && tenths[i] > 0 && share.Words == "0%" {
				t.Fatalf("%g is shown as nothing", *b.Rows[i].Percent)
			}
		}
		if strconv.Itoa(shown)+"%" != text.Percent(*b.UsedPercent) {
			t.Fatalf("the shares add up to %d, and the headline says %s", shown, text.Percent(*b.UsedPercent))
		}
	})
}

func TestAFoldedShareNeverShowsMoreThanALargerOne(t *testing.T) {
	b := Breakdown{UsedPercent: new(4.0)}
	for _, percent := range []float64{0.7, 0.7, 0.7, 0.7, 0.6, 0.6} {
		b.Rows = append(b.Rows, ShareRow{Percent: &percent})
	}
	shares, parts := b.FoldedShares(2)
	if shares[1].Words != "1%" || shares[2].Words != "2%" || parts[1].Words != "1%" || parts[2].Words != "<1%" {
		t.Errorf("the list is %v, and the parts of its last row %v", shares, parts)
	}
}
