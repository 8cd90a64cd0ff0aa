package main

// trap reports whether to plant the named trap here, one time in n. The first
// of each kind comes sooner, so that small corpora have them too.
// Traps are the features of real logs that tempt a reader into a wrong total:
//
//	claude-growing     earlier lines of a message hold a smaller output_tokens than the last
//	claude-parallel    a tool result sits between the lines of one message
//	claude-fork        a new session file starts with a copy of another session
//	claude-subagent    requests in subagents/, summarised again in the parent's toolUseResult
//	claude-progress    subagent messages mirrored in the parent as progress lines (needs claude-subagent)
//	claude-aside       a side chain repeats a parent message under a new requestId
//	claude-synthetic   client-made error messages with model <synthetic>
//	claude-gateway     sessions with no requestId and no 5m/1h breakdown
//	claude-fast        usage.speed is fast
//	claude-advisor     advisor tokens that appear only in usage.iterations
//	claude-tool-usage  a tool's input has its own unescaped usage, model and timestamp keys
//	claude-tool-null   a tool's input has id and model keys set to null
//	codex-repeat       token_count sent again with unchanged totals, or with info null
//	codex-fork         a fork inherits its parent's totals and, unless paginated, replays its lines
//	codex-subagent     a spawned thread replays part of its parent under new timestamps
//	codex-switch       the model changes between turns
//	codex-priority     service_tier is priority
//	codex-compaction   a request seen in token_usage_record but never in token_count
//	codex-cache-write  cache_write_input_tokens, a subset of input_tokens
//	codex-archived     the file is in archived_sessions/
//	gemini-tool        tokens.tool, which tokens.input leaves out
//	gemini-rewind      $rewindTo hides messages whose tokens were spent
//	gemini-legacy      a whole session as one indented .json document
//	gemini-migrated    a legacy .json beside the .jsonl it was copied into on resume
//	gemini-subagent    a session in chats/<parent id>/
//	lookalike          message text quotes log lines, usage objects included
//	huge-line          lines of 1 to 6 MB
//	long-pause         a session continues days after its file was created
//	torn-line          the last line stops in mid-write
func (g *generator) trap(name string, n int) bool {
	if !g.planted[name] {
		n = min(n, 3)
	}
	plant := g.oneIn(n)
	g.planted[name] = g.planted[name] || plant
	return plant
}
