#!/bin/sh
# Builds a release: Linux archives and Debian packages, the source with a Homebrew formula, and checksums.
#
# Usage: release.sh [FOLDER]      (default: dist; it must be empty or new)
#   BRIMLINE_VERSION      default: from the newest tag, such as v1.2.3
#   BRIMLINE_MAINTAINER   the packages' contact; default: the author of the last commit
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=install-common.sh
. "$here/install-common.sh"

nfpm_module=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3

case ${1:-} in
-h | --help) usage && exit ;;
-*) fail "unknown option '$1'; see --help" 2 ;;
esac
need go "install Go from https://go.dev/dl/"
need git "a release is built from a checkout"
need sha256sum "releases are built on Linux"
out=${1:-"$here/../dist"}
mkdir -p "$out"
out=$(CDPATH='' cd -- "$out" && pwd)
[ -z "$(ls -A "$out")" ] || fail "$out is not empty"
cd "$here/.."
root=$PWD
in_checkout diff --quiet HEAD || fail "a release is built from a checkout with no uncommitted changes"

repository=$(source_repository)
export BRIMLINE_VERSION="${BRIMLINE_VERSION:-$(source_version)}"
export BRIMLINE_MAINTAINER="${BRIMLINE_MAINTAINER:-$(git log -1 --format='%an <%ae>')}"
export BRIMLINE_HOMEPAGE="${repository:+https://github.com/$repository}"
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH
flags=$(link_flags "$BRIMLINE_VERSION")
prefix=brimline_$BRIMLINE_VERSION

umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
if ! nfpm=$(command -v nfpm); then
	GOBIN=$work go install "$nfpm_module"
	nfpm=$work/nfpm
fi
export CGO_ENABLED=0
go run -trimpath ./scripts/generate share "$work/share"
gzip -9n "$work"/share/man/man1/*

for arch in amd64 arm64; do
	name=${prefix}_linux_$arch
	echo "Building $name..."
	GOOS=linux GOARCH=$arch go build -trimpath -ldflags "$flags" -o "$work/$name/bin/brimline" .
	cp -R "$work/share" scripts/install.sh scripts/uninstall.sh scripts/install-common.sh "$work/$name/"
	tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -czf "$out/$name.tar.gz" "$name"
	(cd "$work/$name" && BRIMLINE_ARCH=$arch "$nfpm" package -f "$root/packaging/nfpm.yaml" -p deb -t "$out/${prefix}_$arch.deb" >/dev/null)
done

source=${prefix}_source.tar.gz
git archive --prefix="$prefix/" -o "$out/$source" HEAD
if [ -n "$repository" ]; then
	url=$BRIMLINE_HOMEPAGE/releases/download/v$BRIMLINE_VERSION/$source
else
	# With no repository to download from, the formula builds the archive that lies beside it.
	url="file://#{__dir__}/$source"
fi
sed -e "s|@HOMEPAGE@|$BRIMLINE_HOMEPAGE|; /homepage \"\"/d; s|@URL@|$url|; s|@VERSION@|$BRIMLINE_VERSION|; s|@LDFLAGS@|$flags|" \
	-e "s|@SHA256@|$(sha256sum <"$out/$source" | cut -d' ' -f1)|" packaging/brimline.rb.tmpl >"$out/brimline.rb"

(cd "$out" && sha256sum -- * >"$work/checksums.txt")
cp "$work/checksums.txt" "$out/"
echo "Wrote $out:"
ls "$out"
