#!/bin/sh
# Times every command, MCP tool, hook and page beside an empty Go program, and watches the idle app.
# Needs Linux and dbus-daemon. ROUNDS sets how often each is run.
# With BENCH=BusyAgent it watches the app while an agent replies, ROUNDS times.
#
# Usage: scripts/bench.sh [-accounts 1] [-mb 20 | -files N] [-days 45] [-seed 1] [-idle 5m] [-logs FOLDER]
set -eu
cd "$(dirname "$0")/.."
exec go test ./tests/speed -run '^$' -bench "${BENCH:-Interfaces}" -benchtime "${ROUNDS:-101}x" -timeout 2h -args "$@"
