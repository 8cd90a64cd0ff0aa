// Package antigravity counts the tokens in Antigravity's databases of conversations.
package antigravity

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/sqlite"
)

// Antigravity does not publish its databases' layout. These field numbers are the ones that ccusage reads too.
const (
	// In a row of the table steps.
	stepCreated   = 1
	stepCompleted = 8
	stepUsage     = 9
	stepRetries   = 28
	// In a row of the table gen_metadata, and in its generation.
	rowGeneration     = 1
	generationUsage   = 4
	generationStart   = 9
	generationRetries = 17
	generationModel   = 19
	startTime         = 4
	// In a retry.
	retryUsage = 2
	// In a usage. Input leaves out what was cached, and output is the sum of thinking and answer.
	usageModel      = 1
	usageInput      = 2
	usageOutput     = 3
	usageCacheWrite = 4
	usageCacheRead  = 5
	usageMessageID  = 7
	usageThinking   = 9
	usageAnswer     = 10
	usageResponseID = 11
	usageProviderID = 12
	// In the row of the table trajectory_metadata_blob, and in its workspace.
	headerWorkspace = 1
	headerCreated   = 2
	workspaceURI    = 1
)

// Conversations covers the databases of one of Antigravity's programs, one for each conversation.
func Conversations(dir string) logs.Root {
	return logs.Root{
		Dir:      filepath.Join(dir, "conversations"),
		Match:    func(path string) bool { return strings.HasSuffix(path, ".db") },
		Database: func() logs.Database { return &conversation{} },
	}
}

// conversation reads one database. Antigravity fills rows in later and reuses their numbers after a rewind, so each
// read takes all the rows, and the checksums tell which calls are new or have changed.
type conversation struct {
	// Checksums has one for each block of calls, in their order.
	Checksums []uint64 `json:"checksums,omitempty"`
}

const (
	callsPerBlock = 32
	// unknownLayout takes the place of the client's version in the warning, since the databases do not give one.
	unknownLayout = "in an unknown layout"
)

// call is one request to a model. A step and a generation can both record it.
type call struct {
	spend.Event
	model       string
	modelNumber uint64
}

// Read implements logs.Database.
func (c *conversation) Read(ctx context.Context, path string, out *logs.Output) (skipped int, err error) {
	rows, err := conversationRows(ctx, path)
	if err != nil {
		return 0, err
	}
	var header message
	for _, data := range rows["header"] {
		header = parseMessage([]byte(data))
	}
	calls, known := parseCalls(rows["step"], rows["generation"], header.unixMilli(headerCreated))
	if !known || rows == nil {
		out.Unmeasured([]byte(unknownLayout))
		return 0, nil
	}
	label := spend.Label{Session: text.Name(strings.TrimSuffix(filepath.Base(path), ".db"))}
	workspace, err := url.Parse(header.message(headerWorkspace).text(workspaceURI))
	if err == nil && workspace.Scheme == "file" {
		label.Project = out.ProjectAt(workspace.Path)
	}
	out.PlanOnly = true
	before := c.Checksums
	c.Checksums = nil
	for block := range slices.Chunk(calls, callsPerBlock) {
		checksum := spend.Hash(fmt.Append(nil, block))
		c.Checksums = append(c.Checksums, checksum)
		if slices.Contains(before, checksum) {
			continue
		}
		for _, each := range block {
			label.Model = each.model
			if !out.Count(each.Event, &label) {
				out.Unmeasured([]byte(unknownLayout))
			}
		}
	}
	return 0, nil
}

// conversationRows reads the rows in one query, so that they are of one moment. It leaves out the steps' payloads,
// which are the conversation itself. It returns nil for a database with other tables.
func conversationRows(ctx context.Context, path string) (map[string][]string, error) {
	columns, err := sqlite.Query(ctx, path,
		`SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'`)
	rows := map[string][]string{}
	if err != nil || len(columns) == 0 { // a database without tables is only just being made
		return rows, err
	}
	var queries []string
	for _, part := range []struct{ kind, table, column string }{
		{"step", "steps", "metadata"},
		{"generation", "gen_metadata", "data"},
		{"header", "trajectory_metadata_blob", "data"},
	} {
		if slices.Contains(columns, [2]string{part.table, part.column}) {
			queries = append(queries, fmt.Sprintf("SELECT '%s', %s FROM %s", part.kind, part.column, part.table))
		}
	}
	if !slices.Contains(columns, [2]string{"gen_metadata", "data"}) {
		return nil, nil
	}
	found, err := sqlite.Query(ctx, path, strings.Join(queries, " UNION ALL "))
	for _, row := range found {
		rows[row[0]] = append(rows[row[0]], row[1])
	}
	return rows, err
}

// parseCalls joins steps, which have every call and its time, with generations, which name the models. A call whose
// time is in neither is dated when the conversation was created. known is false if the numbers are not where they
// should be, and then none can be trusted.
func parseCalls(steps, generations []string, created int64) (calls []call, known bool) {
	joined := callSet{index: map[uint64]int{}, models: map[uint64]string{}}
	for _, data := range steps {
		step := parseMessage([]byte(data))
		at := cmp.Or(step.unixMilli(stepCompleted), step.unixMilli(stepCreated))
		joined.addAttempts(step.message(stepUsage), step.messages(stepRetries), at, "")
	}
	stepsHaveCalls := len(joined.calls) > 0
	anyUsage := len(generations) == 0
	for i, data := range generations {
		generation := parseMessage([]byte(data)).message(rowGeneration)
		anyUsage = anyUsage || generation.has(generationUsage)
		at := generation.message(generationStart).unixMilli(startTime)
		before := len(joined.calls)
		model := modelName(generation.text(generationModel))
		joined.addAttempts(generation.message(generationUsage), generation.messages(generationRetries), at, model)
		if i == len(generations)-1 && at == 0 && stepsHaveCalls {
			joined.calls = joined.calls[:before] // the newest call waits for its step, which will give its day
		}
	}
	for i, each := range joined.calls {
		joined.calls[i].At = cmp.Or(each.At, created)
		joined.inconsistent = joined.inconsistent || joined.calls[i].At == 0
		joined.calls[i].model = cmp.Or(each.model, joined.models[each.modelNumber])
	}
	return joined.calls, !joined.inconsistent && (anyUsage || len(joined.calls) > 0)
}

// callSet holds each call once, in the order in which they were first seen.
type callSet struct {
	calls []call
	index map[uint64]int // by key
	// models has the names that generations gave to models' numbers.
	models       map[uint64]string
	inconsistent bool
}

// addAttempts adds a call and its failed attempts, whose list repeats the one that succeeded.
func (s *callSet) addAttempts(usage message, retries []message, at int64, model string) {
	s.add(usage, at, model)
	for _, retry := range retries {
		s.add(retry.message(retryUsage), at, model)
	}
}

func (s *callSet) add(usage message, at int64, model string) {
	count := func(number uint64) int64 {
		const tooMany = 1 << 32
		isInteger := len(usage.field(number).data) == 0
		s.inconsistent = s.inconsistent || !isInteger || usage.integer(number) >= tooMany
		return int64(usage.integer(number) % tooMany)
	}
	parts := count(usageThinking) + count(usageAnswer)
	tokens := spend.Tokens{
		Input:      count(usageInput),
		CacheRead:  count(usageCacheRead),
		CacheWrite: count(usageCacheWrite),
		Output:     cmp.Or(count(usageOutput), parts),
	}
	if tokens.Sum() == 0 {
		return
	}
	s.inconsistent = s.inconsistent || tokens.Prompt() == 0 || (parts > 0 && parts != tokens.Output)
	name := cmp.Or(usage.text(usageResponseID), usage.text(usageProviderID), usage.text(usageMessageID))
	key := spend.Hash([]byte("antigravity"), []byte(cmp.Or(name, fmt.Sprint(tokens))))
	i, seen := s.index[key]
	if !seen {
		i = len(s.calls)
		s.index[key] = i
		s.calls = append(s.calls, call{Event: spend.Event{Key: key}, modelNumber: usage.integer(usageModel)})
	}
	c := &s.calls[i]
	if tokens.Sum() > c.Sum() {
		c.Tokens = tokens
	}
	c.At = cmp.Or(c.At, at)
	c.model = cmp.Or(c.model, model)
	if c.model != "" && c.modelNumber != 0 {
		s.models[c.modelNumber] = c.model
	}
}

// modelName leaves out the level of effort, which does not change a model's price.
func modelName(logged string) string {
	for _, effort := range []string{"-extra-low", "-low", "-medium", "-high", "-thinking"} {
		logged = strings.TrimSuffix(logged, effort)
	}
	return text.Name(logged)
}
