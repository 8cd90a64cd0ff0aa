#!/bin/sh
# Starts Brimline.app in the current HOME, opens its menu in light and dark, photographs both, and fails unless a row has TEXT.
# It switches the Mac's appearance, and needs the Accessibility and Screen Recording permissions, which GitHub's runners have.
# It has run only against stand-ins for Apple's tools.
#
# Usage: scripts/screenshots/mac.sh APP FOLDER TEXT
set -eu
app=$1 pictures=$2 text=$3
brimline=$app/Contents/MacOS/brimline
# An app with no menus of its own has one menu bar, which holds its item.
item='menu bar item 1 of last menu bar of (first process whose bundle identifier is "local.brimline")'

events() {
	osascript -e "tell application \"System Events\" to $1"
}

# patiently COMMAND...
patiently() {
	tries=30
	until "$@"; do
		tries=$((tries - 1))
		[ "$tries" -gt 0 ] || return 1
		sleep 1
	done
}

# The menu is attached to the item only while it is open, and the click does not return until it closes.
open_menu() {
	osascript -e 'with timeout of 2 seconds' -e "tell application \"System Events\" to click $item" -e 'end timeout' >/dev/null 2>&1 || true
	events "get name of every menu item of menu 1 of $item" >"$1"
}

finish() {
	events "tell appearance preferences to set dark mode to $was_dark" || true
	pid=$(events 'get unix id of first process whose bundle identifier is "local.brimline"') && kill "$pid"
}

mkdir -p "$pictures"
was_dark=$(events 'tell appearance preferences to get dark mode')
trap finish EXIT
open -n --env "HOME=$HOME" --env "BRIMLINE_HOME=${BRIMLINE_HOME:-}" --env "HTTPS_PROXY=${HTTPS_PROXY:-}" \
	--env "SSL_CERT_FILE=${SSL_CERT_FILE:-}" "$app"
patiently "$brimline" status || echo "No reading arrived." >&2

status=0
for look in light dark; do
	if [ "$look" = dark ]; then dark=true; else dark=false; fi
	events "tell appearance preferences to set dark mode to $dark"
	patiently open_menu "$pictures/$look.txt" || echo "The menu did not open." >&2
	screencapture -x "$pictures/$look.png"
	events 'key code 53' # Escape
	if ! grep -F -- "$text" "$pictures/$look.txt"; then
		echo "The $look menu has no row with '$text'." >&2
		status=1
	fi
done
[ "$status" = 0 ]
