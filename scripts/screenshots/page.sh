#!/bin/sh
# Redraws docs/images/overview.png from the demo. Given a folder, it also draws
# every tab there, light and dark, wide and narrow.
set -eu

gallery=${1:-}
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
demo=
trap '[ -z "$demo" ] || { kill "$demo"; wait "$demo"; }; rm -rf "$scratch"' EXIT

# Inter stands in for the Mac's system font.
mkdir -p "$scratch/.config/fontconfig"
cat >"$scratch/.config/fontconfig/fonts.conf" <<'XML'
<fontconfig><alias binding="same"><family>BlinkMacSystemFont</family><prefer><family>Inter</family></prefer></alias></fontconfig>
XML

(cd "$root" && go build -o "$scratch/brimline" .)
: >"$scratch/address"
env -i HOME="$scratch" PATH=/usr/bin:/bin "$scratch/brimline" demo --page --no-open >"$scratch/address" &
demo=$!
until address=$(grep -o 'http://.*/' "$scratch/address"); do
	kill -0 "$demo"
	sleep 1
done
sleep 2 # for the first reading

# shoot TAB light|dark WIDTH,HEIGHT FILE
shoot() {
	if [ "$2" = dark ]; then scheme=0; else scheme=1; fi
	env -i HOME="$scratch" TMPDIR="$scratch" PATH="$PATH" chromium --headless --no-sandbox --hide-scrollbars --log-level=3 \
		--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --font-render-hinting=none --disable-lcd-text \
		--force-device-scale-factor=2 --blink-settings=preferredColorScheme="$scheme" \
		--window-size="$3" --screenshot="$4" "$address$1" >/dev/null 2>&1
}

shoot overview light 1280,1144 "$scratch/overview.png"
convert "$scratch/overview.png" +dither -colors 255 -strip "PNG8:$root/docs/images/overview.png"

[ -n "$gallery" ] || exit 0
mkdir -p "$gallery"
for tab in overview breakdown spend accounts guard agents general; do
	for look in light dark; do
		shoot "$tab" "$look" 1280,1600 "$gallery/$tab-$look-wide.png"
		shoot "$tab" "$look" 390,1600 "$gallery/$tab-$look-narrow.png"
	done
done
