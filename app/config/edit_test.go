package config_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brimline/app/config"
)

func TestAChangedListKeepsEachCommentBesideItsElement(t *testing.T) {
	got, err := config.Edit([]byte("{\n  \"notify_at\": [\n    95, // late\n    80.0 // early\n  ]\n}\n"), catalog,
		config.Change{Key: []string{"notify_at"}, Value: []int{50, 80, 95}})
	diff := cmp.Diff(
		"{\n  \"notify_at\": [\n    95, // late\n    80.0, // early\n    50\n  ]\n}\n",
		string(got),
	)
	if err != nil ||
		diff != "" {
		t.Error(err, diff)
	}
}

func TestNoChangeOfAListLosesAComment(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 1))
	folders := func() (some []string) {
		for _, n := range random.Perm(5)[:random.IntN(5)] {
			some = append(some, fmt.Sprint("/f", n))
		}
		return some
	}
	for range 3000 {
		var comments []string
		gap := func() string {
			comment := fmt.Sprintf("<%d>", len(comments))
			chosen := []string{
				"", " ", "\n  ", " // " + comment + "\n  ", "/*" + comment + "*/", "\r\n// " + comment + "\r\n",
			}[random.IntN(6)]
			if strings.Contains(chosen, comment) {
				comments = append(comments, comment)
			}
			return chosen
		}
		var items []string
		for _, folder := range folders() {
			items = append(items, gap()+`"`+folder+`"`+gap())
		}
		if len(items) == 0 || random.IntN(2) == 0 {
			items = append(items, gap())
		}
		file := `{"folders": {"claude": [` + strings.Join(items, ",") + `]}}`
		want := folders()
		edited, err := config.Edit(
			[]byte(file),
			catalog,
			config.Change{Key: []string{"folders", "claude"}, Value: want},
		)
		settings, _ := config.Parse(edited, catalog)
		lost := slices.ContainsFunc(
			comments,
			func(comment string) bool { return strings.Count(string(edited), comment) != 1 },
		)
		if err != nil || lost || !slices.Equal(settings.Folders["claude"], want) {
			t.Fatalf("%s\nset to %q became\n%s\n%v", file, want, edited, err)
		}
	}
}
