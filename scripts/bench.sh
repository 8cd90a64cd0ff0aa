#!/bin/sh
# Times every command, MCP tool, hook and page beside an empty Go program, and watches the idle app.
# Needs Linux and dbus-daemon. ROUNDS sets how often each is run.
#
# Usage: scripts/bench.sh [-accounts 1] [-mb 20] [-days 45] [-seed 1] [-idle 1m] [-logs FOLDER]
set -eu
cd "$(dirname "$0")/.."
exec go test ./tests/speed -run '^$' -bench Interfaces -benchtime "${ROUNDS:-101}x" -timeout 2h -args "$@"
