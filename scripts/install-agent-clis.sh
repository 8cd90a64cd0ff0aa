#!/bin/sh
# Installs the real Claude Code, Codex and Gemini CLI that the tests drive.
# Needs Node 20 or later. The tests look in $BRIMLINE_TEST_AGENTS, or else in .tools/agents.
#
# Usage: scripts/install-agent-clis.sh [FOLDER]
set -eu

folder=${1:-"$(dirname "$0")/../.tools/agents"}
mkdir -p "$folder"
npm install --prefix "$folder" --save-exact --no-audit --no-fund --loglevel error \
	@anthropic-ai/claude-code@2.1.358 \
	@openai/codex@0.177.4 \
	@google/gemini-cli@0.72.0
