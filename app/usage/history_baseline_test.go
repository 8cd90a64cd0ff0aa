package usage

import (
	"slices"
	"testing"
	"time"
)

func TestTheFigureAfterASilenceIsKept(t *testing.T) {
	var series Series
	for i, second := range []int64{0, 20, 40, 600, 620, 640} {
		series.Record(Limit{Percent: new(float64(i)), ReadAt: time.Unix(6000+second, 0)})
	}
	if !slices.Equal(series.Percent, []float64{0, 2, 3, 5}) {
		t.Errorf("kept %v", series.Percent)
	}
}
