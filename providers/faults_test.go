package providers_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"brimline/app/usage"
	"brimline/tests/harness"
)

// serverText is in every faulty reply, and must reach no message.
const serverText = "words-of-the-server"

func TestEveryProviderMeetsTheSameFaults(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		body := `{"error":{"message":"` + serverText + " " + r.token + `"}}`
		status := func(code int) http.HandlerFunc { return harness.Reply(code, body) }
		busy := func(wait string) http.HandlerFunc { return withHeader("Retry-After", wait, status(429)) }
		redirected := usage.StatusUnavailable
		if r.id == "cursor" {
			redirected = usage.StatusReconnect
		}
		faults := map[string]struct {
			reply     http.HandlerFunc
			want      usage.Status
			throttled bool
			wait      time.Duration
		}{
			"401": {reply: status(401), want: usage.StatusReconnect},
			"403 of the token": {
				reply: harness.Reply(
					403,
					`{"error":{"type":"permission_error","message":"OAuth token has been revoked"}}`,
				),
				want: usage.StatusReconnect,
			},
			"403 of the network": {
				reply: harness.Reply(403, `{"error":{"type":"forbidden","message":"Request not allowed"}}`),
				want:  usage.StatusUnavailable,
			},
			"403 page":    {reply: page(403, serverText), want: usage.StatusUnavailable},
			"429":         {reply: status(429), want: usage.StatusUnavailable, throttled: true},
			"429 at once": {reply: busy("0"), want: usage.StatusUnavailable, throttled: true},
			"429 garbled": {reply: busy("-5"), want: usage.StatusUnavailable, throttled: true},
			"429 in seconds": {
				reply:     busy("1800"),
				want:      usage.StatusUnavailable,
				throttled: true,
				wait:      30 * time.Minute,
			},
			"429 by date": {
				reply:     busy(r.now.Add(time.Hour).Format(http.TimeFormat)),
				want:      usage.StatusUnavailable,
				throttled: true,
				wait:      time.Hour,
			},
			"429 for ever": {
				reply:     busy("99999999999999999999"),
				want:      usage.StatusUnavailable,
				throttled: true,
				wait:      24 * time.Hour,
			},
			"500":      {reply: status(500), want: usage.StatusUnavailable},
			"503 page": {reply: page(503, serverText), want: usage.StatusUnavailable},
			"offline":  {want: usage.StatusUnavailable},
			"redirect": {
				reply: withHeader("Location", "https://elsewhere.example/", status(307)),
				want:  redirected,
			},
			"hang": {
				reply: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
				want:  usage.StatusUnavailable,
			},
			"page": {reply: page(200, serverText), want: usage.StatusFormatChanged},
			"huge": {
				reply: harness.Reply(200, `{"a":"`+strings.Repeat("x", 2<<20)+`"}`),
				want:  usage.StatusFormatChanged,
			},
			"deep": {
				reply: harness.Reply(200, strings.Repeat("[", 1<<19)),
				want:  usage.StatusFormatChanged,
			},
			"cut short": {
				reply: harness.Reply(200, r.halfKnown[:len(r.halfKnown)-2]),
				want:  usage.StatusFormatChanged,
			},
			"empty":         {reply: harness.Reply(200, ``), want: usage.StatusFormatChanged},
			"null":          {reply: harness.Reply(200, `null`), want: usage.StatusFormatChanged},
			"nothing known": {reply: status(200), want: usage.StatusFormatChanged},
			"half known":    {reply: harness.Reply(200, r.halfKnown), want: usage.StatusFormatChanged},
		}
		for name, fault := range faults {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					m := r.signedIn(t)
					m.replies[r.address] = fault.reply
					m.replies[olderGoAddress] = fault.reply
					_, problem := m.ask(m.only())
					if problem == nil {
						t.Fatal("got a reading")
					}
					equal(t, "status", problem.Status, fault.want)
					equal(t, "throttled", problem.Throttled, fault.throttled)
					equal(t, "wait", problem.RetryAfter, fault.wait)
					if r.id == "opencode" && name == "401" { // its older path is tried once
						m.requests = m.requests[1:]
					}
					equal(t, "requests", len(m.requests), 1)
					equal(
						t,
						"says what to do in a second sentence: "+problem.Message,
						strings.Contains(problem.Message, ". "),
						true,
					)
					harness.Lacks(t, problem.Message, serverText, r.token, m.host.Home)
				})
			})
		}
	})
}

// rewrite applies change to every value of a JSON document, in a fixed order.
func rewrite(t testing.TB, document string, change func(any) any) string {
	var walk func(any) any
	walk = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				value[key] = walk(value[key])
			}
		case []any:
			for i := range value {
				value[i] = walk(value[i])
			}
		}
		return change(value)
	}
	data, err := json.Marshal(walk(harness.Decode[any](t, document)))
	harness.Must(t, err)
	return string(data)
}

func TestUnknownFieldsChangeNothing(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		want := m.read()
		m.serve(r.address, rewrite(t, m.sample(r.reply), func(value any) any {
			if object, ok := value.(map[string]any); ok {
				object["brand_new"] = map[string]any{"utilization": 99, "used_percent": 99}
			}
			return value
		}))
		equal(t, "reading", m.read(), want)
	})
}

func TestNullsAreNeverZero(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		m.serve(r.address, rewrite(t, m.sample(r.reply), func(value any) any {
			if _, isNumber := value.(float64); isNumber {
				return nil
			}
			return value
		}))
		got := m.read()
		if got != "format_changed" && (!strings.Contains(got, "?%") || strings.Contains(got, "0%")) {
			t.Errorf("a reply without numbers gave %s", got)
		}
	})
}

func TestAnyDamageGivesAProblemOrAReadingThatCanBeStored(t *testing.T) {
	odd := []any{nil, "NaN", "\x1b[2J", -1, 0, 1e308, 1e-308, "1e999", true, []any{}, map[string]any{}}
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		s := m.only()
		good := m.sample(r.reply)
		rapid.Check(t, func(draws *rapid.T) {
			m.serve(r.address, rewrite(t, good, func(value any) any {
				if rapid.IntRange(0, 9).Draw(draws, "keep") < 9 {
					return value
				}
				return rapid.SampledFrom(odd).Draw(draws, "value")
			}))
			reading, _ := m.ask(s)
			if err := storable(reading, m.now); err != nil {
				draws.Fatal(err)
			}
		})
	})
}

func storable(reading usage.Reading, now time.Time) error {
	reading.At = now
	data, err := json.Marshal(usage.Account{}.Merge(reading, now))
	if strings.Contains(string(data), `\u001b`) {
		return fmt.Errorf("a control character was kept: %s", data)
	}
	return err
}

// An answer of "no limit" removes the last numbers, so only a reply that says so may give it.
func TestARenamedKeyNeverLooksLikeAPlanWithoutLimits(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		s := m.only()
		for name := range replies[r.id] {
			if !strings.HasSuffix(name, ".json") {
				continue
			}
			good := m.sample(name)
			m.serve(r.address, good)
			reading, _ := m.ask(s)
			if !slices.ContainsFunc(reading.Limits, usage.Limit.AccountWide) {
				continue
			}
			for _, key := range regexp.MustCompile(`"\w+":`).FindAllString(good, -1) {
				m.serve(r.address, strings.ReplaceAll(good, key, `"new_`+key[1:]))
				if reading, problem := m.ask(s); problem == nil &&
					!slices.ContainsFunc(reading.Limits, usage.Limit.AccountWide) {
					t.Errorf("%s lost its limit without %s", name, key)
				}
			}
		}
	})
}
