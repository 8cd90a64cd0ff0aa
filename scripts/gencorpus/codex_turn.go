package main

import (
	"fmt"
	"strings"
	"time"
)

func (c *codex) startTurn() {
	first := c.turnID == ""
	if !first {
		if c.trap("codex-switch", 12) {
			c.model = c.pick(codexModels...)
		}
		c.settings()
	}
	c.turnID = c.uuid7(c.clock)
	c.turn = tokens{}
	c.emitf(
		"event_msg",
		`{"type":"task_started","turn_id":"%s","started_at":%d,"model_context_window":475000,`+
			`"collaboration_mode_kind":"default"}`,
		c.turnID, c.clock.Unix(),
	)
	c.emitf(
		"turn_context",
		`{"turn_id":"%s","cwd":"%s","current_date":"%s","timezone":"UTC","approval_policy":"on-request",`+
			`"sandbox_policy":{"type":"workspace-write"},"model":"%s","effort":"high","summary":"auto"}`,
		c.turnID, c.cwd(), c.clock.Format(time.DateOnly), c.model,
	)
	if first {
		c.settings()
	}
	prompt := c.prompt()
	image := ""
	if c.budget > 256*kb && c.trap("huge-line", 250) {
		image = `,{"type":"input_image","image_url":"data:image/png;base64,` + c.base64(c.between(mb, 6*mb)) + `"}`
	}
	c.emitf(
		"response_item",
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"%s"}%s]}`,
		prompt, image,
	)
	if c.format == codexPaginated {
		c.emitf(
			"event_msg",
			`{"type":"item_completed","thread_id":"%s","turn_id":"%s","item":{"type":"UserMessage","id":"%s",`+
				`"content":[{"type":"text","text":"%s"}]}}`,
			c.id, c.turnID, c.uuid(), prompt,
		)
	} else {
		c.emitf("event_msg", `{"type":"user_message","message":"%s","images":[]}`, prompt)
	}
	if c.trap("codex-repeat", 2) {
		c.tokenCount()
	}
}

func (c *codex) settings() {
	tier := ""
	if c.tier != "standard" {
		tier = `"service_tier":"` + c.tier + `",`
	}
	c.emitf(
		"event_msg",
		`{"type":"thread_settings_applied","thread_id":"%s","thread_settings":{"model":"%s",`+
			`"model_provider_id":"openai",%s"cwd":"%s"}}`,
		c.id, c.model, tier, c.cwd(),
	)
}

func (c *codex) respond(callsTool bool) {
	if c.format != codexOld && c.context > 60_000 && c.trap("codex-compaction", 100) {
		c.compact()
	}
	t := c.request()
	if c.format != codexOld && c.trap("codex-cache-write", 4) {
		t.CacheWrite = t.Input - 3
		t.Input = 3
	}
	callID := "call_" + c.chars(idChars, 24)
	c.emitf(
		"response_item",
		`{"type":"reasoning","summary":[],"encrypted_content":"gAAAAA%s"}`,
		c.base64(c.skewed(300, 4)),
	)
	if callsTool {
		c.emitf(
			"response_item",
			`{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"rg -n TODO\",\"workdir\":\"%s\"}",`+
				`"call_id":"%s"}`,
			c.cwd(), callID,
		)
	} else {
		c.emitf(
			"response_item",
			`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"%s"}]}`,
			c.reply(),
		)
	}
	c.record(t)
	if callsTool {
		c.clock = c.clock.Add(c.millis(20, 4_000))
		c.emitf("response_item", `{"type":"function_call_output","call_id":"%s","output":"%s"}`, callID, c.toolOutput())
	}
	c.counted = c.counted.plus(t)
	c.lastUsage = c.usage(t)
	c.tokenCount()
	if c.trap("codex-repeat", 10) {
		c.clock = c.clock.Add(c.millis(100, 3_000))
		c.tokenCount()
	}
}

// record adds a request to the truth, and returns its response id and usage record.
func (c *codex) record(t tokens) (id, record string) {
	c.addToTruth("codex", c.model, c.tier, c.clock, t)
	c.recorded = c.recorded.plus(t)
	c.turn = c.turn.plus(t)
	id = "resp_" + c.chars(hexChars, 50)
	record = fmt.Sprintf(
		`{"thread_id":"%s","turn_id":"%s","session_id":"%s","root_turn_id":"%s","response_id":"%s","model":"%s",`+
			`"usage":%s,"turn_token_usage":%s,"thread_token_usage":%s}`,
		c.id, c.turnID, c.rootID, c.turnID, id, c.model, c.usage(t), c.usage(c.turn), c.usage(c.recorded),
	)
	if c.format != codexOld {
		c.emit("token_usage_record", record)
	}
	return id, record
}

// compact spends a request that token_count's totals never include. The
// token_count that follows gives the new context size as if it were usage.
func (c *codex) compact() {
	id, record := c.record(c.request())
	c.emitf(
		"compacted",
		`{"message":"","replacement_history":[{"type":"message","role":"user","content":[{"type":"input_text",`+
			`"text":"%s"}]}],"compaction_response_id":"%s","latest_token_usage_record":%s}`,
		c.prompt(), id, record,
	)
	c.context = 0
	c.lastUsage = strings.Replace(c.usage(tokens{}), `"total_tokens":0`, `"total_tokens":13750`, 1)
	c.tokenCount()
}

func (c *codex) tokenCount() {
	info := "null"
	if c.counted != (tokens{}) {
		info = fmt.Sprintf(
			`{"total_token_usage":%s,"last_token_usage":%s,"last_usage_includes_reasoning":true,`+
				`"model_context_window":475000}`,
			c.usage(c.counted), c.lastUsage,
		)
	}
	window := func(length time.Duration) string {
		start := c.clock.Truncate(length)
		return fmt.Sprintf(`{"used_percent":%d.0,"window_minutes":%d,"resets_at":%d}`,
			c.clock.Sub(start)*80/length, length/time.Minute, start.Add(length).Unix())
	}
	c.emitf(
		"event_msg",
		`{"type":"token_count","info":%s,"rate_limits":{"limit_id":"codex","limit_name":null,"primary":%s,`+
			`"secondary":%s,"credits":null,"plan_type":"plus"}}`,
		info, window(5*time.Hour), window(7*day),
	)
}

func (c *codex) usage(t tokens) string {
	return fmt.Sprintf(
		`{"input_tokens":%d,"cached_input_tokens":%d,"cache_write_input_tokens":%d,"output_tokens":%d,`+
			`"reasoning_output_tokens":%d,"total_tokens":%d}`,
		t.prompt(), t.CacheRead, t.CacheWrite, t.Output, t.Reasoning, t.prompt()+t.Output,
	)
}
