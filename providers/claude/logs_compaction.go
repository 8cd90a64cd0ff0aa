package claude

import (
	"encoding/binary"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/providers/internal/logs"
)

// compactionOverhead is more than the instructions and tools add to the conversation that is compacted.
const compactionOverhead = 50_000

// compactions finds what compacting cost. Claude Code logs no reply for that, but a run ends
// with a cost-state line, which sums all the session's requests so far.
type compactions struct {
	Total spend.Tokens `json:"total,omitzero"` // of the last cost-state
	// Earlier sums the replies since that line, except for the Latest, which may still grow.
	Earlier spend.Tokens `json:"earlier,omitzero"`
	Latest  spend.Tokens `json:"latest,omitzero"`
	// Count, At and Prompt are the number, last time and largest possible size of the compactions since that line.
	Count  int64 `json:"count,omitempty"`
	At     int64 `json:"at,omitempty"`
	Prompt int64 `json:"prompt,omitempty"`
	// Forked means that the next cost-state includes another session's requests.
	Forked bool `json:"forked,omitempty"`
}

func (c *compactions) noteBoundary(metadata []byte, at int64) {
	c.Count, c.At = c.Count+1, at
	c.Prompt += 2*gjson.GetBytes(metadata, "preTokens").Int() + compactionOverhead
}

// countCompactions counts what a cost-state holds beyond the logged replies, unless subagents could explain that.
func (t *transcript) countCompactions(byModel []byte, out *logs.Output) {
	var total spend.Tokens
	j := logs.Open(byModel)
	for range j.Keys {
		j.AddCounts([]string{"inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens"},
			&total.Input, &total.CacheRead, &total.CacheWrite, &total.Output)
	}
	c := t.Compactions
	t.Compactions = compactions{Total: total}
	logged := c.Total.Plus(c.Earlier).Plus(c.Latest)
	logged.CacheWrite, logged.CacheWrite1h = logged.CacheWrite+logged.CacheWrite1h, 0
	rest, fits := total.Minus(logged)
	if c.Count == 0 || c.Forked || !fits || rest.Output == 0 || rest.Prompt() > c.Prompt || t.Label.Model == "" ||
		host.Exists(filepath.Join(strings.TrimSuffix(t.path, ".jsonl"), "subagents")) {
		return
	}
	key := spend.Hash([]byte(id), []byte(t.Label.Session), []byte("compaction"), binary.AppendVarint(nil, c.At))
	out.Requester = t.stretchAt(c.At).Requester
	out.Count(spend.Event{Key: key, At: c.At, Tokens: rest, ExtraCalls: c.Count - 1}, &t.Label)
}
