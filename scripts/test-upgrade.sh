#!/bin/sh
# Builds each earlier release from this repository's history, lets it store a folder, and upgrades from it.
# Needs a clone with its history.
set -eu
cd "$(dirname "$0")/.."

releases='0.1.0:6d93da9 0.2.0:7124ed2'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

for release in $releases; do
	folder=$work/${release%:*}
	mkdir "$folder"
	git archive --output "$folder.tar" "${release#*:}"
	tar -x -f "$folder.tar" -C "$folder"
	(cd "$folder" && go build -o brimline .)
	echo "From ${release%:*}"
	go test ./tests/formats -count=1 -vet=off -run '^TestAnUpgrade' -released "$folder/brimline"
done
