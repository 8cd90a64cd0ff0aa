package breakdown

import (
	"cmp"
	"math"
	"slices"

	"brimline/app/text"
)

// RoundedShare is a share in whole points, such that the shares of one list add up.
type RoundedShare struct {
	Points float64
	Words  string
}

// RoundedShares has one share for each row, and a last one for use elsewhere. They add up to the headline's figure.
func (b Breakdown) RoundedShares() []RoundedShare {
	rows := append(slices.Clone(b.Rows), ShareRow{Percent: b.ElsewherePercent})
	total := 0.0
	for _, row := range rows {
		total += row.points()
	}
	if b.UsedPercent != nil && math.Abs(*b.UsedPercent-total) < 0.5 {
		total = *b.UsedPercent // the rows were rounded to tenths, which can tip a half
	}
	return RoundShares(rows, text.WholePercent(total))
}

// FoldedShares is RoundedShares for a list that adds up all but its first rows in one. parts are the shares within
// that row. All are rounded together, so that no part shows more than a larger row above it.
func (b Breakdown) FoldedShares(first int) (shares, parts []RoundedShare) {
	all := b.RoundedShares()
	parts = all[first:len(b.Rows)]
	var folded ShareRow
	for i, part := range parts {
		row := b.Rows[first+i]
		folded.Estimated = folded.Estimated || row.Estimated
		if row.Percent != nil {
			folded.Percent = sumOrNull(folded.Percent, part.Points, 0)
		}
		if row.SinceReadingPercent != nil {
			folded.SinceReadingPercent = sumOrNull(folded.SinceReadingPercent, *row.SinceReadingPercent, 1)
		}
		if row.APIValueUSD != nil {
			folded.APIValueUSD = sumOrNull(folded.APIValueUSD, *row.APIValueUSD, 6)
		}
	}
	sum := RoundedShare{Points: folded.points(), Words: folded.Share()}
	return slices.Concat(all[:first], []RoundedShare{sum}, all[len(b.Rows):]), parts
}

// RoundShares divides a whole number of points among rows. Each is rounded down, and the points that are left go to
// those that lost the most.
func RoundShares(rows []ShareRow, total float64) []RoundedShare {
	shares := make([]RoundedShare, len(rows))
	order := make([]int, len(rows))
	left := total
	for i, row := range rows {
		shares[i].Points = math.Floor(row.points())
		left -= shares[i].Points
		order[i] = i
	}
	lost := func(i int) float64 { return rows[i].points() - math.Floor(rows[i].points()) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lost(b), lost(a)) })
	for _, i := range order {
		if left > 0 && lost(i) > 0 {
			shares[i].Points++
			left--
		}
	}
	for i, row := range rows {
		used := row.points() > 0
		if used {
			row.Percent = &shares[i].Points
		}
		shares[i].Words = row.Share()
		if used && shares[i].Points == 0 && !row.showsUnread() {
			shares[i].Words = underOnePoint
		}
	}
	return shares
}

func (r ShareRow) points() float64 { return *cmp.Or(r.Percent, new(0.0)) }
