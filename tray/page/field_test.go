package page

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestLevelsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string][]float64{
		"": {}, "80": {80}, "80,95": {80, 95}, "80 % ; 95%": {80, 95}, "80\u00a095.5,": {80, 95.5},
	} {
		if got, err := parseLevels(typed); err != nil || got == nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"80 and 95", "80-95", "Inf"} {
		if got, err := parseLevels(typed); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}

func FuzzAcceptedNumbersFitInJSON(f *testing.F) {
	for _, seed := range []string{"80, 95", "$19.99", "1e999", "nan", "-0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		levels, _ := parseLevels(typed)
		number, _ := parseNumber(typed)
		if _, err := json.Marshal(append(levels, number)); err != nil {
			t.Error(err)
		}
	})
}
