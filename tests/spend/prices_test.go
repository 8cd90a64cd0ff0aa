package spend_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"brimline/app/report/spending"
	"brimline/tests/harness"
)

func TestAnUnknownModelIsUnpricedUntilAPriceIsKnown(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", model: "claude-opus-5-5-turbo", output: 1e6, at: "2026-12-30T10:00:00Z"}.String())
	m.scan()
	answer := m.spend("--by", "model")
	same(t, answer.Rows[0].APIValueUSD, nil)
	same(t, answer.Total.APIValue.Week, nil)
	same(t, providerNamed(t, answer, "claude").UnpricedModels, []string{"claude-opus-5-5-turbo"})

	m.Write(m.Data("prices.json"), `{"models": {"claude-opus-5-5-turbo": {"input": 1, "output": 7}}}`)
	same(t, m.total("claude").USD, 7)
	m.scan()
	same(t, m.total("claude").USD, 7)
	harness.Contains(t, m.run(0, "prices").Stdout, "claude-opus-5-5-turbo", "user", "2027-01-02")
}

func TestABrokenPriceFileIsReportedAndCountingGoesOn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(transcript, reply{id: "a", output: 1e6}.String())
	m.Write(m.Data("prices.json"), `{"models": {"claude-opus-5-5": {"input": 1, "output": "$7"}}}`)
	update, err := m.tryScan(true)
	same(t, len(update.Replies), 1)
	for _, message := range []string{fmt.Sprint(err), m.run(4, "spend").Stderr} {
		harness.Contains(t, message, "prices.json", "line 1: models.claude-opus-5-5.output must be a number")
	}
	m.Write(m.Data("prices.json"), "")
	same(t, m.total("claude").USD, 20)
}

func TestPricesUpdateFillsGapsOnly(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	stamp := time.Now().UTC().Add(-72 * time.Hour).Format(time.RFC3339)
	home.Write(
		transcript,
		reply{
			id:     "a",
			at:     stamp,
			model:  "claude-new-9-20261201",
			output: 1e6,
		}.String()+reply{
			id:     "b",
			at:     stamp,
			output: 1e6,
		}.String(),
	)
	value := func() float64 {
		return *harness.Decode[spending.Spend](t, home.OK("spend", "--live", "--json")).Total.APIValue.Week
	}
	serve := func(status int, body string) {
		home.Providers.Handle("models.dev/api.json", harness.Reply(status, body))
	}
	const list = `{"reseller":{"models":{"claude-new-9":{"cost":{"input":1,"output":99}}}},"anthropic":{"models":{
		"claude-new-9":{"cost":{"input":1,"output":%d}},
		"claude-opus-5-5":{"cost":{"input":1,"output":99}},"odd":{"cost":"free"}}}}`
	same(t, value(), 20)
	same(t, len(home.Providers.Requests("")), 0)

	serve(http.StatusOK, fmt.Sprintf(list, 3))
	harness.Contains(t, home.OK("prices", "update"), "1 model ")
	same(t, value(), 23)

	serve(http.StatusOK, fmt.Sprintf(list, 5)) // a change of price leaves past days alone
	home.OK("prices", "update")
	for status, body := range map[int]string{http.StatusOK: "<html>", http.StatusBadGateway: "{}"} {
		serve(status, body)
		harness.Contains(t, home.Expect(4, "prices", "update").Stderr, "unchanged")
	}
	same(t, value(), 23)
}
