#!/bin/sh
# Undoes install.sh: disconnects the agents, stops Brimline and removes its files.
#
# Usage: uninstall.sh [--purge]
#   --purge   also delete the settings and history
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=install-common.sh
. "$here/install-common.sh"

purge=no
for option; do
	case $option in
	--purge) purge=yes ;;
	-h | --help) usage && exit ;;
	*) fail "unknown option '$option'; see --help" 2 ;;
	esac
done
locate_install

if [ -x "$executable" ]; then
	# First, because an agent that is left with a hook but no program complains at every step.
	"$executable" disconnect --yes || fail "Brimline is still installed, since an agent may still call it; mend that file and run this again"
	"$executable" guard disarm >/dev/null 2>&1 || true
	"$executable" autostart off >/dev/null
	"$executable" autostart off --daemon >/dev/null
	stop app
	stop daemon
	if [ "$system" = Darwin ]; then
		[ "$(readlink "$command")" != "$executable" ] || rm "$command"
		rm -rf "$bundle"
	else
		rm "$command"
	fi
	echo "Brimline is uninstalled."
else
	echo "Brimline is not installed at $executable"
fi
remove_shared_files

if [ "$purge" = yes ]; then
	rm -rf "$data"
	echo "Deleted $data"
elif [ -d "$data" ]; then
	echo "Your settings and history are kept in $data (--purge deletes them)."
fi
# A folder that the user chose may hold other things too.
if [ "${BRIMLINE_HOME:-$data}" != "$data" ]; then
	echo "BRIMLINE_HOME is left as it is: $BRIMLINE_HOME"
fi
