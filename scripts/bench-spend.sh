#!/bin/sh
# Measures Brimline's log reading beside ccusage and tokscale, on generated logs, and then its memory on huge ones.
# Needs Linux, Go, npm, hyperfine, jq and GNU time. Run it on a quiet machine.
#
# Usage: scripts/bench-spend.sh [SEED [MEGABYTES...]]     (default: a new seed, 200 and 2048)
set -eu

seed=${1:-$(date +%s)}
[ $# -gt 0 ] && shift
sizes=${*:-200 2048}
runs=${RUNS:-5}

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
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

# first_scan NAME reads $home once, from nothing.
first_scan() {
	rm -rf "$data/ledger" "$data/spend" "$data/shares"
	# shellcheck disable=SC2086
	/usr/bin/time -o "$work/memory" -f '%e %U %S %M' $clean "$brimline" refresh >/dev/null 2>&1 || true
	tail -n 1 "$work/memory" | awk -v name="$1" '{ printf "  %-20s %9.1f ms wall %9.1f ms CPU %6.0f MB\n", name, $1 * 1000, ($2 + $3) * 1000, $4 / 1024 }'
}

# ten_times links every log nine more times. All is read, and the ledger stays as large as it was.
ten_times() {
	for logs in .claude/projects .codex/sessions .gemini/tmp; do
		for folder in "$home/$logs"/*/; do
			for copy in 1 2 3 4 5 6 7 8 9; do cp -al "$folder" "${folder%/}-$copy"; done
		done
	done
}

# one_log replaces the logs with one of a million replies in a day, 1 GB in all.
one_log() {
	rm -rf "$home" && mkdir -p "$home/.claude/projects/p" && echo '{}' >"$home/.claude.json"
	awk -v day="$(date -u -d yesterday +%F)" 'BEGIN { for (i = 0; i < 1000000; i++) printf "{\"type\":\"assistant\",\"timestamp\":\"%sT12:00:00Z\",\"message\":" \
		"{\"id\":\"m%d\",\"model\":\"claude-opus-5-5\",\"content\":\"%850s\",\"usage\":{\"output_tokens\":9}}}\n", day, i, "" }' >"$home/.claude/projects/p/s.jsonl"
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
	find "$home" -name '*.json*' -print0 >"$work/logs"
	measure only-reading "$runs" true "xargs -0 -a $work/logs -P $(nproc) -n 100 cat"
	measure live "$runs" true "$brimline $rows --live"
	measure first-refresh "$runs" "rm -rf $data/ledger $data/spend $data/shares" "$brimline refresh"
	check_tokens
	measure empty-program 100 true "$work/empty"
	measure cached-spend 100 true "$brimline spend"
	measure cached-activity 100 true "$brimline activity"
	measure cached-rows 100 true "$brimline spend --by day,model"
	ratio ccusage live
	ratio tokscale-first live
	ratio live only-reading
	ratio ccusage first-refresh
	ratio cached-spend empty-program
	ratio cached-activity empty-program
	echo "  load: $(cut -d ' ' -f 1-3 /proc/loadavg)"
done
ten_times
first_scan ten-times-that
find "$home/.claude/projects" -name '*.jsonl' -exec cat {} + 2>/dev/null | head -c 1G >"$work/joined"
rm -rf "$home/.claude/projects"/* "$home/.codex" "$home/.gemini"
mv "$work/joined" "$home/.claude/projects/joined.jsonl"
first_scan one-joined-log
one_log
first_scan one-dense-log
