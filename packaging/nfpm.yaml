# The Debian package. scripts/release.sh runs nfpm in a folder that holds bin/ and share/.
name: brimline
arch: ${BRIMLINE_ARCH}
version: ${BRIMLINE_VERSION}
maintainer: ${BRIMLINE_MAINTAINER}
homepage: ${BRIMLINE_HOMEPAGE}
section: devel
priority: optional
umask: 0o022
description: |
  Usage limits of AI coding plans, in the tray and for agents
  Brimline shows how much of each AI coding subscription is used, answers the
  same over a command line and MCP, and can pause agents before a limit.
depends: [ca-certificates]
recommends: [xdg-utils, wl-clipboard, xclip]
contents:
  - {src: bin/brimline, dst: /usr/bin/brimline}
  - {src: share/applications/brimline.desktop, dst: /usr/share/applications/}
  - {src: share/icons/hicolor/scalable/apps/brimline.svg, dst: /usr/share/icons/hicolor/scalable/apps/}
  - {src: share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: share/bash-completion/completions/brimline, dst: /usr/share/bash-completion/completions/}
  - {src: share/zsh/site-functions/_brimline, dst: /usr/share/zsh/vendor-completions/}
  - {src: share/fish/vendor_completions.d/brimline.fish, dst: /usr/share/fish/vendor_completions.d/}
