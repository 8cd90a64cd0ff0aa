#!/bin/sh
# Photographs the demo's menu in a real Xfce panel, on a virtual screen and in a scratch home.
# Needs Debian's xvfb, xauth, dbus, libglib2.0-bin, xfce4-panel, xdotool, imagemagick and fonts-dejavu-core.
#
# Usage: scripts/screenshots/menu.sh [PNG]      (default: docs/images/menu-linux.png)
set -eu

if [ "${1:-}" != --in-session ]; then
	root=$(cd "$(dirname "$0")/../.." && pwd)
	picture=$(realpath -m "${1:-$root/docs/images/menu-linux.png}")
	home=$(mktemp -d)
	trap 'rm -rf "$home"' EXIT
	go -C "$root" build -o "$home/brimline" .
	env -i HOME="$home" XDG_RUNTIME_DIR="$home" PATH=/usr/bin:/bin LANG=C.UTF-8 NO_AT_BRIDGE=1 \
		xvfb-run -a -s '-screen 0 820x620x24' dbus-run-session -- "$0" --in-session 2>"$home/log" || {
		cat "$home/log" >&2
		exit 1
	}
	convert "$home/screen.png" -fill '#dfe4ec' -draw 'color 819,619 floodfill' -strip -dither None -colors 255 "PNG8:$picture"
	exit
fi

settings=$HOME/.config/xfce4/xfconf/xfce-perchannel-xml
mkdir -p "$settings"
cat >"$settings/xfce4-panel.xml" <<'XML'
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="30"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property>
</channel>
XML

xfce4-panel --disable-wm-check --sm-client-disable &
panel=$!
gdbus wait --session -t 30 org.kde.StatusNotifierWatcher
"$HOME/brimline" demo --menu &
app=$!
trap 'kill "$app" "$panel"; wait' EXIT
gdbus wait --session -t 30 "org.kde.StatusNotifierItem-$app-1"
sleep 3
xdotool mousemove 14 14 click 1 sleep 1 mousemove 200 250 sleep 2 # open the menu, then an account
import -window root "$HOME/screen.png"
