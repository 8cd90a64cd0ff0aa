package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/sqlite"
)

const (
	pageRows = 5000
	// maxRunning bounds the calls that a crash has left unfinished for good.
	maxRunning = 200
)

// table is where one version keeps its calls. An upgraded database has both.
type table struct{ calls, sessions, isCall, model string }

var tables = [2]table{
	{
		"message",
		"session",
		`m.data ->> 'role' = 'assistant'`,
		`'service', m.data ->> 'providerID', 'model', m.data ->> 'modelID'`,
	},
	{
		"session_message",
		"session_v2",
		`m.type IN ('assistant', 'compaction')`,
		`'service', m.data ->> '$.model.providerID', 'model', m.data ->> '$.model.id'`,
	},
}

// query leaves the text of the conversation in the database. A row that is no call has only its id.
func (t table) query(where string) string {
	return fmt.Sprintf(`SELECT m.rowid, CASE WHEN NOT json_valid(m.data) THEN json_object('id', m.id, 'damaged', 1)
		WHEN %s THEN json_object('id', m.id, 'call', 1, %s,
			'tokens', m.data -> 'tokens', 'time', m.data -> 'time', 'agent', m.data ->> 'agent',
			'session', m.session_id, 'parent', s.parent_id, 'directory', s.directory, 'opened', s.time_created)
		ELSE json_object('id', m.id) END
		FROM %s m LEFT JOIN %s s ON s.id = m.session_id WHERE %s ORDER BY m.rowid LIMIT %d`,
		t.isCall, t.model, t.calls, t.sessions, where, pageRows)
}

// database is how far each table has been read. It goes by row number,
// because time_updated has no index, and each new call would cost a pass over them all.
type database struct {
	Places  [2]place `json:"places"`
	Damaged int      `json:"damaged,omitempty"`
}

type place struct {
	Row int64 `json:"row"`
	// ID is that row's. Numbers are used again once rows are deleted, and then the reading starts over.
	ID string `json:"id"`
	// Running are calls whose tokens are filled in when their tools end.
	Running []int64 `json:"running,omitempty"`
}

// Read implements logs.Database.
func (d *database) Read(ctx context.Context, path string, out *logs.Output) (skipped int, err error) {
	present, err := sqlite.Query(ctx, path, `SELECT name, type FROM sqlite_master WHERE type = 'table'`)
	has := func(name string) bool { return slices.Contains(present, [2]string{name, "table"}) }
	for i, t := range tables {
		if err == nil && has(t.calls) && has(t.sessions) {
			err = d.readTable(ctx, path, t, &d.Places[i], out)
		}
	}
	return d.Damaged, err
}

func (d *database) readTable(ctx context.Context, path string, t table, at *place, out *logs.Output) error {
	known, _ := json.Marshal(append(at.Running, at.Row))
	rows, err := sqlite.Query(ctx, path, t.query(`m.rowid IN (SELECT value FROM json_each(?))`), string(known))
	at.Running = nil
	n := len(rows)
	if at.Row > 0 && (n == 0 || gjson.Get(rows[n-1][1], "id").Str != at.ID) {
		rows = nil
		*at = place{}
		d.Damaged = 0
	}
	for first := true; err == nil && (first || len(rows) > 0); first = false {
		for _, row := range rows {
			number, _ := strconv.ParseInt(row[0], 10, 64)
			call := gjson.Parse(row[1])
			running, ok := count(call, out)
			if running {
				at.Running = append(at.Running[max(len(at.Running)+1-maxRunning, 0):], number)
			}
			if !ok && number > at.Row {
				d.Damaged++
			}
			if number > at.Row {
				at.Row = number
				at.ID = call.Get("id").Str
			}
		}
		if !first && len(rows) < pageRows {
			break
		}
		rows, err = sqlite.Query(ctx, path, t.query(`m.rowid > ?`), at.Row)
	}
	return err
}

func count(call gjson.Result, out *logs.Output) (running, ok bool) {
	if !call.Get("call").Exists() {
		return false, !call.Get("damaged").Exists()
	}
	ok = true
	tokens := func(name string) int64 {
		n := call.Get("tokens." + name)
		ok = ok && !field.Garbled(n) && n.Float() >= 0 && n.Float() < 1<<40 // so that no sum overflows
		return n.Int()
	}
	began := call.Get("time.created").Int()
	ended := call.Get("time.completed").Int()
	e := spend.Event{At: began, Tokens: spend.Tokens{
		Input:      tokens("input"),
		CacheRead:  tokens("cache.read"),
		CacheWrite: tokens("cache.write"),
		Output:     tokens("output") + tokens("reasoning"),
	}}
	if !ok || e.Sum() == 0 {
		return ok && ended == 0, ok
	}
	label := logs.SentTo(field.Name(call.Get("service")), field.Name(call.Get("model")))
	label.Project = out.ProjectAt(call.Get("directory").Str)
	label.Session = cmp.Or(
		field.Name(call.Get("parent")),
		field.Name(call.Get("session")),
	)
	if call.Get("parent").Str != "" {
		label.Agent = cmp.Or(field.Name(call.Get("agent")), "subagent")
	}
	// A fork copies calls under new ids, so a call is known by its content. The copy is older than its session.
	label.Guessed = began < call.Get("opened").Int()
	e.Key = spend.Hash([]byte("opencode"), []byte(call.Get("service").Str), []byte(label.Model),
		fmt.Append(nil, began, e.Input, e.CacheRead, e.CacheWrite, e.Output))
	return false, out.Count(e, &label)
}
