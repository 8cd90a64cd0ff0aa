package local

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/providers/internal/logs"
)

// maxTasks is more than run at once; older ones were abandoned.
const maxTasks = 32

// ollamaLog parses the server's log. Counts come on undated lines, by task, and
// the line that ends the request gives their time.
type ollamaLog struct {
	Model string       `json:"model,omitempty"` // the last that was loaded
	Tasks []ollamaTask `json:"tasks,omitempty"` // oldest first
}

type ollamaTask struct {
	Number   int64  `json:"number"`
	Model    string `json:"model"`
	Prompt   int64  `json:"prompt"`
	Computed int64  `json:"computed"` // the part of the prompt that was not cached
	Output   int64  `json:"output"`
	Done     bool   `json:"done"`
}

// Line implements logs.Parser. The log is free text, so only a request's line can be damaged.
func (o *ollamaLog) Line(line []byte, out *logs.Output) bool {
	switch {
	case bytes.HasPrefix(line, []byte("[GIN] ")):
		return o.endRequest(string(line), out)
	case bytes.HasPrefix(line, []byte("slot ")):
		o.readSlot(string(line))
	case bytes.HasPrefix(line, []byte("time=")) && bytes.Contains(line, []byte(`msg="template selection"`)):
		_, model, _ := strings.Cut(string(line), " model=")
		model, _, _ = strings.Cut(model, " ")
		if _, name, hasHost := strings.Cut(model, "/"); hasHost {
			model = strings.TrimPrefix(name, "library/")
		}
		o.Model = text.Name(strings.Trim(model, `"`))
	}
	return true
}

func (o *ollamaLog) readSlot(line string) {
	number, isTask := numberAfter(line, "| task ")
	if !isTask {
		return
	}
	if prompt, found := numberAfter(line, "task.n_tokens ="); found && strings.Contains(line, "new prompt") {
		// Numbers start again when a model loads.
		o.Tasks = slices.DeleteFunc(o.Tasks, func(t ollamaTask) bool { return t.Number == number && !t.Done })
		o.task(number).Prompt = prompt
		return
	}
	tokens, timed := numberAfter(line, " ms /")
	switch {
	case !timed:
	case strings.Contains(line, "prompt eval time"):
		o.task(number).Computed = tokens
	case strings.Contains(line, "eval time"):
		task := o.task(number)
		task.Output = tokens
		task.Done = true
	}
}

// task finds the running task of that number, or starts it.
func (o *ollamaLog) task(number int64) *ollamaTask {
	i := slices.IndexFunc(o.Tasks, func(t ollamaTask) bool { return t.Number == number && !t.Done })
	if i >= 0 {
		return &o.Tasks[i]
	}
	o.Tasks = append(o.Tasks[max(len(o.Tasks)-maxTasks, 0):], ollamaTask{Number: number, Model: o.Model})
	return &o.Tasks[len(o.Tasks)-1]
}

// endRequest reads `[GIN] time | status | duration | caller | POST "path"`.
func (o *ollamaLog) endRequest(line string, out *logs.Output) bool {
	fields := strings.Split(strings.TrimPrefix(line, "[GIN] "), "|")
	if len(fields) < 5 {
		return false
	}
	method, path, _ := strings.Cut(strings.TrimSpace(fields[4]), " ")
	path, _, _ = strings.Cut(strings.Trim(path, ` "`), "?")
	generating := []string{
		"/api/chat",
		"/api/generate",
		"/v1/chat/completions",
		"/v1/completions",
		"/v1/responses",
		"/v1/messages",
	}
	if method != "POST" || !slices.Contains(generating, path) || strings.TrimSpace(fields[1]) != "200" {
		return true
	}
	event := spend.Event{
		Key: spend.Hash([]byte(line)),
		At:  localMilli("2006/01/02 - 15:04:05", strings.TrimSpace(fields[0]), out.Zone),
	}
	label := spend.Label{Route: spend.RouteServer, Runtime: logs.Ollama}
	i := slices.IndexFunc(o.Tasks, func(t ollamaTask) bool { return t.Done })
	if i >= 0 {
		task := o.Tasks[i]
		o.Tasks = slices.Delete(o.Tasks, i, i+1)
		label.Model = task.Model
		event.Tokens = spend.Tokens{
			Input:     task.Computed,
			CacheRead: max(task.Prompt-task.Computed, 0),
			Output:    task.Output,
		}
	}
	return out.Count(event, &label)
}

func numberAfter(line, marker string) (int64, bool) {
	_, rest, found := strings.Cut(line, marker)
	rest = strings.TrimLeft(rest, " ")
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	n, err := strconv.ParseInt(digits, 10, 40)
	return n, found && err == nil
}
