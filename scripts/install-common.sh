# shellcheck shell=sh disable=SC2034
# What install.sh, uninstall.sh and release.sh share.

fail() {
	printf '%s: %s\n' "${0##*/}" "$1" >&2
	exit "${2:-1}"
}

# usage prints the comment at the top of the script.
usage() {
	sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# need TOOL ADVICE
need() {
	command -v "$1" >/dev/null || fail "$1 was not found; $2"
}

# in_checkout runs git on the source folder's own repository, never on one around it.
in_checkout() {
	[ -e .git ] && git "$@" 2>/dev/null
}

# source_version is 1.2.3 at the tag v1.2.3, and 1.2.3+4.gabcdef0 four commits later.
source_version() {
	if described=$(in_checkout describe --tags --match 'v[0-9]*.[0-9]*.[0-9]*'); then
		printf '%s\n' "${described#v}" | sed -E 's/-([0-9]+)-(g[0-9a-f]+)$/+\1.\2/'
	else
		sed -n 's/^[[:space:]]*Version = "\(.*\)"$/\1/p' app/build/build.go
	fi
}

# source_repository is "owner/name" if the checkout came from GitHub, and otherwise empty.
source_repository() {
	in_checkout config --get remote.origin.url |
		sed -nE 's#/$##; s#\.git$##; s#^([a-z]+://)?([^@/]+@)?github\.com[:/]([A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+)$#\3#p'
}

# link_flags VERSION
link_flags() {
	case $1 in
	*[!0-9A-Za-z.+-]*) fail "the version '$1' may hold only letters, digits, '.', '+' and '-'" ;;
	[0-9]*.[0-9]*.[0-9]*) ;;
	*) fail "the version '$1' is not like 1.2.3" ;;
	esac
	printf '%s\n' "-s -w -X brimline/app/build.Version=$1 -X brimline/app/build.Repository=$(source_repository)"
}

# locate_install sets where this user's copy lives.
locate_install() {
	case ${HOME:-} in
	/*) ;;
	*) fail "HOME is not set to an absolute path" ;;
	esac
	system=$(uname -s)
	command="$HOME/.local/bin/brimline"
	share="$HOME/.local/share"
	case ${XDG_DATA_HOME:-} in /*) share=$XDG_DATA_HOME ;; esac
	case $system in
	Darwin)
		bundle="$HOME/Applications/Brimline.app"
		executable="$bundle/Contents/MacOS/brimline"
		data="$HOME/Library/Application Support/Brimline"
		;;
	Linux)
		executable=$command
		data="$HOME/.local/share/brimline"
		;;
	*) fail "Brimline runs on macOS and Linux, not on $system" ;;
	esac
}

remove_shared_files() {
	rm -f "$share/applications/brimline.desktop" "$share/icons/hicolor/scalable/apps/brimline.svg" \
		"$share/bash-completion/completions/brimline" "$share/zsh/site-functions/_brimline" \
		"$share/fish/vendor_completions.d/brimline.fish" "$share"/man/man1/brimline.1* "$share"/man/man1/brimline-*.1*
}

# processes prints "PID COMMAND LINE" for those that run the installed file, and for no other copy.
processes() {
	[ -e "$executable" ] || return 0
	if [ "$system" = Darwin ]; then
		for pid in $(lsof -t -a -d txt -- "$executable" 2>/dev/null); do
			printf '%s %s\n' "$pid" "$(ps -o args= -p "$pid")"
		done
		return 0
	fi
	installed=$(readlink -f "$executable")
	for process in /proc/[0-9]*; do
		if ! read -r name 2>/dev/null <"$process/comm" || [ "$name" != brimline ]; then
			continue
		fi
		case $(readlink "$process/exe") in
		"$installed" | "$installed (deleted)")
			printf '%s %s\n' "${process#/proc/}" "$(tr '\0' ' ' 2>/dev/null <"$process/cmdline")"
			;;
		esac
	done
}

# running app|daemon prints process ids. MCP servers and hooks belong to their agents, and are left alone.
running() {
	processes | while read -r pid line; do
		case $line in
		*"brimline daemon"* | *"brimline guard daemon"*) role=daemon ;;
		*"brimline "*) role=other ;;
		*) role=app ;;
		esac
		if [ "$role" = "$1" ]; then
			echo "$pid"
		fi
	done
}

# stop app|daemon asks it to end, and waits until it has.
stop() {
	for pid in $(running "$1"); do
		kill "$pid" 2>/dev/null || true
	done
	tries=100
	while [ -n "$(running "$1")" ]; do
		tries=$((tries - 1))
		[ "$tries" -gt 0 ] || fail "the running $1 did not end; quit it, and run this again"
		sleep 0.1
	done
}
