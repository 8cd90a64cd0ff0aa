package providers_test

import (
	"strings"
	"testing"
	"time"

	"brimline/app/usage"
	"brimline/tests/harness"
)

func TestGrokSignInStates(t *testing.T) {
	for auth, want := range map[string]string{
		"auth-expired.json": "expired",
		"auth-api-key.json": "not_readable",
		`{}`:                "signed_out",
		`{"https://auth.x.ai.corp.example::1":{"key":"company"}}`:                              "not_readable",
		`{"https://accounts.x.ai/sign-in":{"key":"old","create_time":"2026-10-12T00:00:00Z"}}`: "askable",
		`{"https://accounts.x.ai/sign-in":{"key":"old","create_time":"2026-10-11T00:00:00Z"}}`: "expired",
	} {
		m := newMachine(t, "grok", november)
		m.setenv("GROK_HOME=" + m.path("moved"))
		m.write("moved/auth.json", m.sample(auth))
		equal(t, auth, state(m.only()), want)
	}
}

func TestGrokUsesTheTokenThatLapsesLast(t *testing.T) {
	m := newMachine(t, "grok", november)
	m.write(".grok/auth.json", `{"https://auth.x.ai::a":{"key":"early","expires_at":"2026-11-10T13:00:00Z"},
		"https://auth.x.ai::b":{"key":"late","expires_at":"2026-11-10T15:00:00Z"},
		"https://corp.example::c":{"key":"company","expires_at":"2026-11-11T00:00:00Z"}}`)
	equal(t, "token", m.sent(m.only(), "Authorization"), "Bearer late")
}

func TestGrokPlanName(t *testing.T) {
	r := routeOf("grok")
	m := r.signedIn(t)
	m.replies[grokSettings] = harness.Reply(500, `{}`)
	equal(t, "when the name cannot be had", m.read(), "week 37% to Nov 13 18:30")
	equal(t, "query", m.requests[0].URL.RawQuery, "format=credits")
	m.serve(grokSettings, m.sample("settings.json"))
	m.read()
	m.requests = nil
	equal(t, "with the name", m.read(), "SuperGrok; week 37% to Nov 13 18:30")
	equal(t, "requests once the name is known", len(m.requests), 1)

	m = r.signedIn(t)
	m.serve(r.address, m.sample("billing-no-percent.json"))
	m.serve(grokSettings, `{"subscription_tier_display":"Free"}`)
	equal(t, "a free account", m.read(), "Free; note")
}

func TestGrokLogStandsInForALapsedToken(t *testing.T) {
	const log = ".grok/logs/unified.jsonl"
	m := newMachine(t, "grok", november)
	m.write(".grok/auth.json", m.sample("auth-expired.json"))
	m.write(
		log,
		strings.Repeat("x", 200<<10)+"\n"+m.sample(
			"unified.jsonl",
		)+`{"msg":"billing: fetched credits config","ctx":{"con`,
	)
	saved := m.only().Saved[0]
	equal(t, "reading", m.describe(saved), "SuperGrok; week 37% to Nov 13 18:30")
	equal(t, "date", saved.At.Format(time.TimeOnly), "11:20:01")
	equal(t, "source", saved.Source, usage.SourceLog)

	m.overwriteUnnoticed(log)
	m.settings.ReadTokens = false
	equal(t, "readings while the log is unchanged", len(m.only().Saved), 1)
	m.now = m.now.AddDate(0, 0, 4)
	equal(t, "readings after the period", len(m.only().Saved), 0)
}

func TestGroksFreshWeekIsUnusedOnAPaidPlan(t *testing.T) {
	for settings, want := range map[string]string{
		"settings.json": "SuperGrok; week 0% to Jan 9 11:43",
		`{}`:            "week ?% to Jan 9 11:43; note",
	} {
		r := routeOf("grok")
		m := r.signedIn(t)
		m.serve(r.address, m.sample("billing-fresh-week.json"))
		m.serve(grokSettings, m.sample(settings))
		signIn := m.only()
		m.now = january.Add(6 * time.Hour) // inside the sample's week
		reading, _ := m.ask(signIn)
		equal(t, settings, m.describe(reading), want)
	}
}
