package main

import (
	"fmt"
)

// respond adds one API response to the truth, and writes a line for each content block.
func (c *claude) respond(lastBlock, stopReason, wireInputs string) {
	t := c.request()
	fresh := c.between(1, 6)
	if c.agentID == "" && !c.gateway {
		t.CacheWrite1h = t.Input - fresh
	} else {
		t.CacheWrite = t.Input - fresh
	}
	t.Input = fresh
	if c.gateway {
		t.Reasoning = 0
	}
	c.addToTruth("claude", c.model, c.tier, c.clock, t)

	iterations := claudeIteration(t, `"type":"message"`)
	advised := !c.gateway && c.trap("claude-advisor", 250)
	if advised {
		advice := tokens{Input: t.prompt(), Output: c.between(500, 4_000)}
		c.addToTruth("claude", "claude-opus-5", "standard", c.clock, advice)
		iterations += "," + claudeIteration(advice, `"type":"advisor_message","model":"claude-opus-5"`)
	}

	var blocks []string
	if t.Reasoning > t.Output/3 {
		blocks = append(blocks, `{"type":"thinking","thinking":"","signature":"`+c.base64(c.skewed(200, 5))+`"}`)
	}
	if stopReason == "tool_use" && c.oneIn(2) {
		blocks = append(blocks, `{"type":"text","text":"`+c.reply()+`"}`)
	}
	earlyCall := ""
	if stopReason == "tool_use" && c.trap("claude-parallel", 8) {
		earlyCall = "toolu_01" + c.chars(idChars, 22)
		block := `{"type":"tool_use","id":"` + earlyCall + `","name":"Bash","input":{"command":"git status"}}`
		blocks = append(blocks, block)
	}
	blocks = append(blocks, lastBlock)
	growing := len(blocks) > 1 && c.trap("claude-growing", 3)

	messageID := "msg_01" + c.chars(idChars, 22)
	requestID := `"requestId":"req_01` + c.chars(idChars, 22) + `",`
	if c.gateway {
		requestID = ""
	}
	// The message keeps the server's key order, which differs between servers.
	head := `"model":"` + c.model + `","id":"` + messageID + `","type":"message","role":"assistant"`
	if c.gateway {
		head = `"id":"` + messageID + `","type":"message","role":"assistant","model":"` + c.model + `"`
	}
	requested := `"requestRef":"` + c.uuid() + `","requestedModel":"` + c.model + `"`
	start := len(c.log)
	for i, block := range blocks {
		stop := `"` + stopReason + `"`
		usage := c.usage(t, iterations)
		wire := wireInputs
		if i < len(blocks)-1 {
			wire = ""
			if growing {
				early := t
				early.Output = 3 + i
				early.Reasoning = 0
				stop = "null"
				usage = c.usage(early, "")
			}
		}
		message := fmt.Sprintf(
			`{%s,"content":[%s],"container":null,"stop_reason":%s,"stop_sequence":null,"stop_details":null,`+
				`"usage":%s,"context_management":null}`,
			head, block, stop, usage,
		)
		c.clock = c.clock.Add(c.millis(50, 2_000))
		body := fmt.Sprintf(
			`"message":%s,%s"apiBlockIndex":%d,%s%s,"type":"assistant"`,
			message, wire, i, requestID, requested,
		)
		c.entry(body, `"effort":"high","perTurnEffort":"high","madeBy":"model",`)
		if earlyCall != "" && i == len(blocks)-2 {
			c.user(
				`[{"tool_use_id":"`+earlyCall+`","type":"tool_result","content":"clean"}]`,
				`"toolUseResult":{"stdout":"clean","stderr":""},`,
			)
		}
		if c.mirror != nil {
			c.mirror.clock = c.clock
			progress := fmt.Sprintf(
				`"type":"progress","data":{"message":{"type":"assistant","timestamp":"%s","message":%s,`+
					`%s"uuid":"%s"},"type":"agent_progress","agentId":"%s"}`,
				c.stamp(), message, requestID, c.lastUUID, c.agentID,
			)
			c.mirror.entry(progress, "")
		}
	}
	c.lastReply = c.log[start:]
	c.lastUsage = t
	c.spent = c.spent.plus(t)
}

func claudeIteration(t tokens, kind string) string {
	return fmt.Sprintf(
		`{"input_tokens":%d,"output_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,`+
			`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d},%s}`,
		t.Input, t.Output, t.CacheRead, t.writes(), t.CacheWrite, t.CacheWrite1h, kind,
	)
}

// usage renders t; with no iterations it has the shape of an unfinished stream.
func (c *claude) usage(t tokens, iterations string) string {
	counts := fmt.Sprintf(
		`"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d`,
		t.Input, t.writes(), t.CacheRead, t.Output,
	)
	cache := fmt.Sprintf(
		`"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":%d,"ephemeral_5m_input_tokens":%d},`+
			`"inference_geo":"global"`,
		t.CacheWrite1h, t.CacheWrite,
	)
	switch {
	case c.gateway:
		return "{" + counts + "}"
	case iterations == "":
		return "{" + counts + "," + cache + "}"
	}
	return fmt.Sprintf(
		`{%s,"output_tokens_details":{"thinking_tokens":%d},"server_tool_use":{"web_search_requests":0,`+
			`"web_fetch_requests":0},%s,"iterations":[%s],"speed":"%s"}`,
		counts, t.Reasoning, cache, iterations, c.tier,
	)
}
