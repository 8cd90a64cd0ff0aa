#!/bin/sh
# Measures Brimline's log reading beside ccusage and tokscale, on generated logs.
# Needs Linux, Go, npm, hyperfine, jq and GNU time. Run it on a quiet machine.
#
# Usage: scripts/bench-spend.sh [SEED [MEGABYTES...]]     (default: a new seed, 200 and 2048)
set -eu

seed=${1:-$(date +%s)}
[ $# -gt 0 ] && shift
sizes=${*:-200 2048}
runs=${RUNS:-5}
idle_seconds=${IDLE_SECONDS:-120}

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill "$daemon"; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

home=$work/home
data=$work/data
brimline=$work/brimline
# Every program sees only the generated home.
clean="env -i HOME=$home TZ=UTC BRIMLINE_HOME=$data TOKSCALE_PRICING_CACHE_ONLY=1 TOKSCALE_CONFIG_DIR=$work/tokscale"
ccusage="$work/node_modules/@ccusage/ccusage-linux-x64/bin/ccusage daily --json --offline --by-agent"
tokscale="$work/node_modules/@tokscale/cli-linux-x64-gnu/bin/tokscale models --json --no-spinner -c claude,codex,gemini"
rows="spend --by day,model --days 60 --json"

install_programs() {
	(cd "$root" && go build -trimpath -o "$brimline" . && go build -o "$work/gencorpus" ./scripts/gencorpus)
	printf 'package main\n\nfunc main() {}\n' >"$work/empty.go"
	(cd "$work" && go build -o empty empty.go)
	npm install --prefix "$work" --ignore-scripts --no-audit --no-fund --loglevel error \
		@ccusage/ccusage-linux-x64@20.0.24 @tokscale/cli-linux-x64-gnu@4.17.0 >/dev/null
	chmod +x "${ccusage%% *}" "${tokscale%% *}"
}

# measure NAME RUNS PREPARE COMMAND prints a line, and leaves the figures in $work/NAME.json.
measure() {
	hyperfine -N --style none --warmup 1 --runs "$2" --prepare "$3" --export-json "$work/$1.json" "$clean $4" >/dev/null 2>&1
	$3
	# shellcheck disable=SC2086 # both hold several words
	/usr/bin/time -o "$work/memory" -f %M $clean $4 >/dev/null 2>&1
	jq -r '.results[0] | "\(.median * 1000) \((.user + .system) * 1000)"' "$work/$1.json" |
		awk -v name="$1" -v kb="$(tail -n 1 "$work/memory")" '{ printf "  %-20s %9.1f ms wall %9.1f ms CPU %6.0f MB\n", name, $1, $2, kb / 1024 }'
}

# ratio SLOWER FASTER
ratio() {
	jq -rs 'map(.results[0]) | "\(.[0].median / .[1].median) \((.[0].user + .[0].system) / (.[1].user + .[1].system))"' "$work/$1.json" "$work/$2.json" |
		awk -v name="$1 / $2" '{ printf "  %-36s %5.1fx wall %5.1fx CPU\n", name, $1, $2 }'
}

# check_tokens ends the run unless Brimline's rows equal what the generator booked.
check_tokens() {
	# shellcheck disable=SC2086
	$clean "$brimline" $rows "$@" | jq -c '[.rows[] | [.provider, .model, .day, .requests, .input, .cacheRead, .cacheWrite, .cacheWrite1h, .output]] | sort' >"$work/got"
	jq -c '[.daily[] | [.provider, .model, .day, .requests, .input, .cache_read, .cache_write, .cache_write_1h, .output]] | sort' "$home/truth.json" | cmp - "$work/got"
}

cached_tokens() { $clean "$brimline" spend --json | jq .total.tokens.month; }
cpu_nanoseconds() { cat /proc/"$daemon"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f", sum }'; }

watch_daemon() {
	$clean "$brimline" daemon >/dev/null 2>&1 &
	daemon=$!
	sleep 15
	before=$(cpu_nanoseconds)
	sleep "$idle_seconds"
	awk -v ns=$(($(cpu_nanoseconds) - before)) -v s="$idle_seconds" \
		'/VmRSS/ { printf "  idle daemon: %.3f%% of a core, %.0f MB\n", ns / s / 1e7, $2 / 1024 }' /proc/"$daemon"/status

	log=$(find "$home/.claude/projects" -name '*.jsonl' -printf '%T@ %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-)
	counted=$(cached_tokens)
	started=$(date +%s%3N)
	printf '\n{"type":"assistant","timestamp":"%s","message":{"id":"appended","model":"claude-opus-5-5","usage":{"output_tokens":1}}}\n' \
		"$(date -u +%FT%TZ)" >>"$log"
	while [ "$(cached_tokens)" = "$counted" ]; do sleep 0.1; done
	echo "  an appended reply shows after $(($(date +%s%3N) - started)) ms"
	kill "$daemon"
	wait "$daemon" || true
	daemon=
}

install_programs
for megabytes in $sizes; do
	echo "$megabytes MB, seed $seed, $(nproc) cores"
	rm -rf "$home" "$data" "$work/tokscale"
	"$work/gencorpus" -home "$home" -mb "$megabytes" -seed "$seed" >/dev/null
	mkdir "$data"
	echo '{"providers": {"claude": true, "chatgpt": true, "gemini": true}}' >"$data/config.json"
	sync

	check_tokens --live
	measure ccusage "$runs" true "$ccusage"
	measure tokscale-first "$runs" "rm -rf $work/tokscale" "$tokscale"
	measure tokscale-again "$runs" true "$tokscale"
	measure live "$runs" true "$brimline $rows --live"
	measure first-refresh "$runs" "rm -rf $data/ledger $data/spend" "$brimline refresh"
	check_tokens
	measure empty-program 100 true "$work/empty"
	measure cached-spend 100 true "$brimline spend"
	measure cached-activity 100 true "$brimline activity"
	measure cached-rows 100 true "$brimline spend --by day,model"
	ratio ccusage live
	ratio tokscale-first live
	ratio ccusage first-refresh
	ratio cached-spend empty-program
	ratio cached-activity empty-program
	watch_daemon
done
