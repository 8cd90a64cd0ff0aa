package spend_test

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/report/spending"
	"brimline/tests/harness"
)

const (
	agyFolder = ".gemini/antigravity-cli/conversations/"
	agyTables = `
		CREATE TABLE steps (idx integer, step_type integer, metadata blob, step_payload blob, PRIMARY KEY (idx));
		CREATE TABLE gen_metadata (idx integer, data blob, size integer, PRIMARY KEY (idx));
		CREATE TABLE trajectory_metadata_blob (id text DEFAULT "main", data blob, PRIMARY KEY (id));`
)

func number(field, value int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field<<3)), uint64(value))
}

func nested(field int, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field<<3|2)), uint64(len(data))), data...)
}

// agyCall is one request, as Antigravity records it.
type agyCall struct {
	id, model                       string
	at                              time.Time
	input, cached, thinking, answer int
}

func (c agyCall) usage() []byte {
	return slices.Concat(number(1, 1000+len(c.model)), number(2, c.input), number(3, c.thinking+c.answer),
		number(5, c.cached), nested(7, []byte("bot-"+c.id)), number(9, c.thinking), number(10, c.answer),
		nested(11, []byte(c.id)))
}

func (c agyCall) step() string {
	metadata := slices.Concat(nested(1, number(1, int(c.at.Unix()))), nested(9, c.usage()),
		nested(28, nested(2, c.usage())))
	return fmt.Sprintf("INSERT INTO steps (step_type, metadata) VALUES (15, x'%x');", metadata)
}

// generation has a time only in the layout from before version 1.1.18.
func (c agyCall) generation(dated bool) string {
	fields := slices.Concat(nested(4, c.usage()), nested(19, []byte(c.model)))
	if dated {
		fields = append(fields, nested(9, nested(4, number(1, int(c.at.Unix()))))...)
	}
	return fmt.Sprintf("INSERT INTO gen_metadata (data) VALUES (x'%x');", nested(1, fields))
}

func agyMachine(t testing.TB) *machine {
	m := newMachine(t, "2026-11-10T12:00:00Z")
	m.Configure(`{"providers": {"gemini": true}}`)
	return m
}

// converse runs a script in a conversation's database.
func (m *machine) converse(name, script string) {
	path := m.Path(agyFolder, name+".db")
	harness.Must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path)
	harness.Must(m.T, err)
	_, err = db.Exec("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; BEGIN;" + script + "; COMMIT")
	harness.Must(m.T, errors.Join(err, db.Close()))
	m.now = m.now.Add(time.Minute)
	harness.Must(m.T, os.Chtimes(path, m.now, m.now))
}

// writeAgyHistory composes conversations in both layouts, and returns each day's tokens.
func writeAgyHistory(m *machine, seed uint64) map[string]int64 {
	random := rand.New(rand.NewPCG(seed, 0))
	models := []string{"gemini-3.8-flash", "gemini-3.1-pro-preview", "claude-sonnet-5"}
	days := map[string]int64{}
	for conversation := range 6 {
		var script strings.Builder
		script.WriteString(agyTables)
		oldLayout := conversation%3 == 0
		at := m.now.Add(-time.Duration(48+random.IntN(200)) * time.Hour)
		for i := range 40 {
			at = at.Add(time.Duration(random.IntN(3600)) * time.Second)
			c := agyCall{
				id: fmt.Sprint("r", conversation, "-", i), model: models[random.IntN(len(models))], at: at,
				input: 1 + random.IntN(9000), cached: random.IntN(90000),
				thinking: random.IntN(900), answer: 1 + random.IntN(900),
			}
			if !oldLayout {
				script.WriteString(c.step())
			}
			if oldLayout || i%7 != 6 { // a background call has only a step
				script.WriteString(c.generation(oldLayout))
			}
			days["gemini "+at.Format(time.DateOnly)] += int64(c.input + c.cached + c.thinking + c.answer)
		}
		m.converse(fmt.Sprint("c", conversation), script.String())
	}
	return days
}

func TestAntigravitysTokensAreCountedOnTheirDays(t *testing.T) {
	m := agyMachine(t)
	want := writeAgyHistory(m, 1)
	m.scan()
	same(t, m.tokensBy(spending.ByDay), want)
}

func TestCcusageAgreesOnAntigravitysTokens(t *testing.T) {
	ccusage := os.Getenv("BRIMLINE_TEST_CCUSAGE")
	if ccusage == "" {
		t.Skip("skipped: set BRIMLINE_TEST_CCUSAGE to the path of ccusage")
	}
	withRealClients(t, func(t *testing.T, _ *machine) {
		for seed := range uint64(5) {
			m := agyMachine(t)
			writeAgyHistory(m, 100+seed)
			m.scan()
			theirs := m.Exec("", ccusage, "antigravity", "daily", "--json", "--offline")
			days := map[string]int64{}
			for _, day := range gjson.Get(theirs.Stdout, "daily").Array() {
				days["gemini "+day.Get("date").Str] = day.Get("totalTokens").Int()
			}
			same(t, m.tokensBy(spending.ByDay), days)
			ours := m.total("gemini", "--days", "30")
			want := gjson.Get(theirs.Stdout, "totals.[inputTokens,cacheReadTokens]").Raw
			same(t, fmt.Sprintf("[%d,%d]", ours.Input, ours.CacheRead), want)
			t.Log(len(days), "days agree:", gjson.Get(theirs.Stdout, "totals|@ugly"), ours.Output)
		}
	})
}

func TestAnAntigravityConversationIsFollowedAsItChanges(t *testing.T) {
	m := agyMachine(t)
	// Gemini CLI's API key has no bearing on Antigravity.
	m.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`)
	header := nested(1, nested(1, []byte("file:///work/web%20shop")))
	first := agyCall{id: "a", model: "gemini-3.8-flash-high", at: m.now, input: 100, cached: 20, answer: 3}
	m.converse(
		"c",
		agyTables+first.step()+fmt.Sprintf("INSERT INTO trajectory_metadata_blob VALUES ('main', x'%x')", header),
	)
	m.scan()
	m.converse("c", first.generation(false))
	m.expectTokens(map[string]int64{"gemini gemini-3.8-flash": 123})

	// A rewind puts another call in the same row. Both were made.
	second := first
	second.id = "b"
	m.converse("c", "DELETE FROM steps; DELETE FROM gen_metadata;"+second.step()+second.generation(false))
	m.expectTokens(map[string]int64{"gemini gemini-3.8-flash": 246})

	third := first
	third.id = "c"
	m.converse("c", third.generation(false))
	m.expectTokens(map[string]int64{"gemini gemini-3.8-flash": 246})
	m.converse("c", third.step())
	m.expectTokens(map[string]int64{"gemini gemini-3.8-flash": 369})
	same(t, m.spend().Warnings, []string{})
	harness.Contains(t, fmt.Sprint(m.tokensBy(spending.ByProject)), "web shop")
}

func TestAnUnknownLayoutOfAntigravityGivesAWarningAndNoCount(t *testing.T) {
	generation := func(data []byte) string {
		return agyTables + fmt.Sprintf("INSERT INTO gen_metadata (data) VALUES (x'%x');", data)
	}
	c := agyCall{id: "a", model: "gemini-3.8-flash", input: 100, answer: 3}
	when := nested(9, nested(4, number(1, 1794300000)))
	for name, script := range map[string]string{
		"other tables":       "CREATE TABLE calls (data blob)",
		"encrypted":          generation([]byte{0xff, 0x03, 0x99}),
		"the usage moved":    generation(nested(1, nested(6, c.usage()), when)),
		"its numbers moved":  generation(nested(1, nested(4, number(2, 9), number(3, 100), number(9, 7)), when)),
		"its numbers nested": generation(nested(1, nested(4, nested(2, number(1, 9))), when)),
		"no time anywhere":   generation(nested(1, nested(4, c.usage()))),
	} {
		t.Run(name, func(t *testing.T) {
			m := agyMachine(t)
			m.converse("c", script)
			m.expectTokens(map[string]int64{})
			harness.Contains(t, strings.Join(m.spend().Warnings, " "), "unknown layout", "the totals are too low")
		})
	}
}

func FuzzAntigravityRows(f *testing.F) {
	c := agyCall{id: "a", input: 100, answer: 3}
	f.Add(slices.Concat(nested(1, number(1, 1794300000)), nested(9, c.usage())), nested(1, nested(4, c.usage())))
	f.Fuzz(func(t *testing.T, step, generation []byte) {
		m := agyMachine(t)
		m.converse("c", agyTables+fmt.Sprintf(`INSERT INTO steps (metadata) VALUES (x'%x');
			INSERT INTO gen_metadata (data) VALUES (x'%x');
			INSERT INTO trajectory_metadata_blob (data) VALUES (x'%[2]x')`, step, generation))
		m.expectFitToShow()
	})
}
