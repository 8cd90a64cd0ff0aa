#!/bin/sh
# Builds a release of the last commit, and installs and runs Brimline from a git URL, the archive and the deb.
# It compiles everything for two architectures, so it is not part of `go test ./...`.
#
# Usage: release-check.sh [GO TEST FLAGS]      (-run GitURL does the quick first part alone)
set -eu
cd "$(dirname "$0")/.."
exec go test -tags release -count=1 -vet=off -timeout 30m -run '^TestRelease' "$@" ./tests/install
