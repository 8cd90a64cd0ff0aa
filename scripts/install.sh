#!/bin/sh
# Installs or upgrades Brimline for this user, from a checkout or a release archive. It needs no root.
#
# Usage: install.sh [--login] [--daemon] [--no-open]
#   --login     also open the app at each login
#   --daemon    take readings in a service with no menu, as on a server
#   --no-open   do not start the app, and leave a running one as it is
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=install-common.sh
. "$here/install-common.sh"

login=no daemon=no open=yes
for option; do
	case $option in
	--login) login=yes ;;
	--daemon) daemon=yes open=no ;;
	--no-open) open=no ;;
	-h | --help) usage && exit ;;
	*) fail "unknown option '$option'; see --help" 2 ;;
	esac
done

# build fills $stage with what a release archive holds.
build() {
	need go "install Go from https://go.dev/dl/"
	unset GOOS GOARCH
	cd "$here/.."
	version=$(source_version)
	flags=$(link_flags "$version")
	if [ "$system" = Darwin ]; then
		build_bundle
	else
		echo "Building Brimline $version..."
		go build -ldflags "$flags" -o "$stage/bin/brimline" .
	fi
	go run ./scripts/generate share "$stage/share"
}

build_bundle() {
	apple_tools="install Apple's command line tools with: xcode-select --install"
	# Without them, clang is still there, as a stub that only offers to install them.
	xcode-select -p >/dev/null 2>&1 || fail "there is no C compiler; $apple_tools"
	for tool in clang codesign; do
		need "$tool" "$apple_tools"
	done
	echo "Building Brimline $version..."
	go run ./scripts/generate bundle "$stage/Brimline.app" "$version"
	mkdir "$stage/Brimline.app/Contents/MacOS"
	CGO_ENABLED=1 go build -ldflags "$flags" -o "$stage/Brimline.app/Contents/MacOS/brimline" .
	codesign --force --sign - "$stage/Brimline.app"
}

# Both renew the executable by renaming: writing over it would crash the agents' running servers and hooks.
place_executable() {
	cp "$stage/bin/brimline" "$command.new"
	chmod 755 "$command.new"
	if ! "$command.new" --version >/dev/null; then
		rm -f "$command.new"
		fail "this executable does not run on $system $(uname -m); nothing was changed"
	fi
	[ "$open" = no ] || stop app
	mv -f "$command.new" "$command"
}

place_bundle() {
	"$stage/Brimline.app/Contents/MacOS/brimline" --version >/dev/null || fail "the new app does not run; nothing was changed"
	mkdir -p "${bundle%/*}"
	rm -rf "$bundle.new" "$bundle.old"
	cp -R "$stage/Brimline.app" "$bundle.new"
	[ "$open" = no ] || stop app
	[ ! -e "$bundle" ] || mv "$bundle" "$bundle.old"
	mv "$bundle.new" "$bundle"
	rm -rf "$bundle.old"
	ln -sfn "$executable" "$command"
}

place_shared_files() {
	remove_shared_files
	# File by file, because any of these folders may be a link into someone's dotfiles.
	(cd "$stage/share" && find . -type f) | while read -r file; do
		case $system/$file in Darwin/./applications/* | Darwin/./icons/*) continue ;; esac
		mkdir -p "$share/${file%/*}"
		cp "$stage/share/$file" "$share/$file"
	done
	if [ "$system" = Linux ]; then
		# A desktop's PATH may lack ~/.local/bin.
		# shellcheck disable=SC2016
		sed 's|^Exec=.*|Exec=/bin/sh -c "exec \\\\"\\\\$HOME/.local/bin/brimline\\\\""|' \
			"$stage/share/applications/brimline.desktop" >"$share/applications/brimline.desktop"
	fi
}

restart_service() {
	"$command" autostart --daemon --json | grep -q '"enabled": true' || return 0
	if [ "$system" = Darwin ]; then
		launchctl kickstart -k "gui/$(id -u)/local.brimline.daemon"
	else
		systemctl --user try-restart brimline.service
	fi || echo "The daemon could not be restarted, and runs the old version until it is." >&2
}

has_desktop() {
	if [ "$system" = Darwin ]; then
		[ -z "${SSH_CONNECTION:-}" ]
	else
		[ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]
	fi
}

open_app() {
	cd "$HOME"
	if [ "$system" = Darwin ]; then
		open "$bundle"
	else
		setsid "$command" </dev/null >/dev/null 2>&1 &
	fi
	sleep 1
	if [ -n "$(running app)" ]; then
		echo "Brimline is in your menu bar."
		[ "$system" != Darwin ] || echo "If you cannot see it, check System Settings > Menu Bar > Allow in the Menu Bar."
	else
		echo "The app has not started. Run 'brimline' to see why." >&2
	fi
}

locate_install
has_desktop || open=no
if [ -f "$here/bin/brimline" ]; then
	[ "$system" = Linux ] || fail "this archive is for Linux; on a Mac, run scripts/install.sh in a checkout"
	stage=$here
else
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	trap 'exit 130' INT TERM
	build
fi

mkdir -p "${command%/*}"
if [ "$system" = Darwin ]; then place_bundle; else place_executable; fi
place_shared_files
echo "Installed $("$command" --version)"
echo "The command is $command"

restart_service
[ "$login" = no ] || "$command" autostart on
[ "$daemon" = no ] || "$command" autostart on --daemon
[ "$open" = no ] || open_app

case ":$PATH:" in
*":${command%/*}:"*) ;;
*) echo "Your PATH lacks it. Add this to your shell's profile: export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
esac
echo "Next: 'brimline setup' finds your plans, and 'brimline connect' lets your agents ask."
