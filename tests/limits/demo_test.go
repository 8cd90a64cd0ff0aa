package limits_test

import (
	"os"
	"testing"

	"brimline/tests/harness"
)

func TestTheDemoLeavesNothingWhenItsReaderHasGone(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it builds the demo several times")
	for _, args := range [][]string{{"demo"}, {"demo", "--json"}, {"demo", "spend", "--csv"}} {
		temp := t.TempDir()
		reader, writer, err := os.Pipe()
		harness.Must(t, err)
		harness.Must(t, reader.Close())
		demo := harness.NewHome(t).With("TMPDIR="+temp).Command(t.Context(), harness.Executable(t), args...)
		demo.Stdout = writer
		if err := demo.Run(); err != nil {
			t.Errorf("%q: %v", args, err)
		}
		harness.Must(t, writer.Close())
		left, _ := os.ReadDir(temp)
		if len(left) > 0 {
			t.Errorf("%q left %s", args, left[0].Name())
		}
	}
}
