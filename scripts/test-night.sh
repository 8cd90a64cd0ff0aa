#!/bin/sh
# Plays a night of twelve jobs with the real Claude Code, Codex and Agent SDK, without a network. It takes about ten
# minutes, so CI leaves it out.
set -eu
cd "$(dirname "$0")/.."

# The SDK's optional packages are copies of Claude Code, which the tests already have.
mkdir -p .tools/sdk
npm install --prefix .tools/sdk --save-exact --omit optional --no-audit --no-fund --loglevel error \
	@anthropic-ai/claude-agent-sdk@0.3.358
go test -count=1 -tags paced -timeout 30m -v ./tests/run -run TestANightOfTwelveJobs
