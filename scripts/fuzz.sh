#!/bin/sh
# Fuzzes every parser in turn. A find is saved under the package's testdata/fuzz; commit it with its fix.
#
# Usage: scripts/fuzz.sh [TIME EACH] [go test flags]
set -eu
cd "$(dirname "$0")/.."

each=${1:-2m}
[ $# -eq 0 ] || shift
git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | {
	failed=0
	while IFS=': ' read -r file _ target; do
		echo "== $target in $(dirname "$file")"
		go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$each" -fuzzminimizetime 1x "$@" </dev/null || failed=1
	done
	exit "$failed"
}
