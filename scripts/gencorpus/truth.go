package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// tokens holds disjoint classes, except that Reasoning is a part of Output.
type tokens struct {
	Requests     int `json:"requests"`
	Input        int `json:"input"`
	CacheRead    int `json:"cache_read"`
	CacheWrite   int `json:"cache_write"` // Claude's 5-minute writes; all Codex writes
	CacheWrite1h int `json:"cache_write_1h"`
	Output       int `json:"output"`
	Reasoning    int `json:"reasoning"`
}

func (t tokens) plus(u tokens) tokens {
	return tokens{t.Requests + u.Requests, t.Input + u.Input, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite,
		t.CacheWrite1h + u.CacheWrite1h, t.Output + u.Output, t.Reasoning + u.Reasoning}
}

func (t tokens) writes() int { return t.CacheWrite + t.CacheWrite1h }
func (t tokens) prompt() int { return t.Input + t.CacheRead + t.writes() }

// A bucket is a set of requests that all pay the same rates.
type bucket struct {
	Provider   string `json:"provider"`
	Model      string `json:"model"`
	Day        string `json:"day"`
	Tier       string `json:"tier,omitempty"`
	PromptOver int    `json:"prompt_over,omitempty"` // highest long-context threshold passed
}

func (g *generator) addToTruth(provider, model, tier string, at time.Time, t tokens) {
	b := bucket{Provider: provider, Model: model, Day: at.Format(time.DateOnly), Tier: tier}
	for _, threshold := range []int{100_000, 200_000, 272_000} {
		if t.prompt() > threshold {
			b.PromptOver = threshold
		}
	}
	t.Requests = 1
	g.served[b] = g.served[b].plus(t)
}

type row struct {
	bucket
	tokens
}

// truth is the content of truth.json. Its days are UTC days.
type truth struct {
	Daily        []row `json:"daily"`
	PriceBuckets []row `json:"price_buckets"`
}

func (g *generator) writeTruth() {
	rows := func(m map[bucket]tokens) (out []row) {
		for b, t := range m {
			out = append(out, row{b, t})
		}
		slices.SortFunc(out, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Model, b.Model),
				cmp.Compare(a.Day, b.Day), cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.PromptOver, b.PromptOver))
		})
		return out
	}
	daily := map[bucket]tokens{}
	for b, t := range g.served {
		b.Tier = ""
		b.PromptOver = 0
		daily[b] = daily[b].plus(t)
	}
	data, err := json.MarshalIndent(truth{Daily: rows(daily), PriceBuckets: rows(g.served)}, "", " ")
	check(err)
	g.writeFile("truth.json", append(data, '\n'), g.now)
}
