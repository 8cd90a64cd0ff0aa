#!/bin/sh
# Drives many releases of Codex, Claude Code and Gemini CLI against a scripted model, without a network,
# and prints the tokens that were served, logged by the client, and counted by Brimline and by ccusage.
# Needs Linux, Go, npm, and about 4 GB in .tools/releases (or $RELEASES).
#
# Usage: scripts/version-matrix.sh [--record] [RELEASE...]     such as codex-0.148.0
#   --record  also replaces the logs in tests/matrix/testdata
set -eu
cd "$(dirname "$0")/.."

if [ "${1:-}" = --record ]; then
	export BRIMLINE_MATRIX_RECORD=1
	shift
fi
[ $# -gt 0 ] || set -- \
	codex-0.130.0 codex-0.140.0 codex-0.147.0 codex-0.148.0 codex-0.152.1 codex-0.153.4 codex-0.165.0 codex-0.177.4 \
	claude-2.0.0 claude-2.0.77 claude-2.1.50 claude-2.1.150 claude-2.1.250 claude-2.1.319 claude-2.1.358 \
	gemini-0.20.2 gemini-0.40.1 gemini-0.60.0 gemini-0.72.0
releases=${RELEASES:-$PWD/.tools/releases}

# install FOLDER PACKAGE
install() {
	[ -f "$releases/$1/package-lock.json" ] ||
		npm install --prefix "$releases/$1" --no-audit --no-fund --loglevel error "$2" >&2
}

install ccusage @ccusage/ccusage-linux-x64@20.0.24
export BRIMLINE_MATRIX_CCUSAGE="$releases/ccusage/node_modules/@ccusage/ccusage-linux-x64/bin/ccusage"
chmod +x "$BRIMLINE_MATRIX_CCUSAGE"

echo '| Release | Scenario | Served | Logged | Brimline | ccusage |'
echo '|---|---|---|---|---|---|'
status=0
for release; do
	case $release in
	codex-*) package=@openai/codex ;;
	claude-*) package=@anthropic-ai/claude-code ;;
	gemini-*) package=@google/gemini-cli ;;
	*) echo "unknown release $release; name one such as codex-0.148.0" >&2 && exit 2 ;;
	esac
	install "$release" "$package@${release#*-}"
	log=$releases/$release.log
	if ! BRIMLINE_TEST_REQUIRE_TOOLS=1 BRIMLINE_TEST_AGENTS="$releases/$release" BRIMLINE_MATRIX_RELEASE="$release" \
		go test -count=1 -v -run '^TestMatrix$' ./tests/matrix >"$log" 2>&1; then
		echo "$release failed; see $log" >&2
		status=1
	fi
	grep -o "| $release |.*" "$log" || true
done
exit $status
