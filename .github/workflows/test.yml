name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages; Ubuntu's chromium is a snap.
    container:
      image: node:22-bookworm
      # The agent tests run in a network namespace of their own.
      options: --init --privileged
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the earlier releases
      - run: git config --global --add safe.directory '*'
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26.x"
      - run: .ci/run
      - run: .ci/extended

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26.x"
      - run: go test ./...

  macos-app:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26.x"

      - name: Install the app
        run: |
          scripts/install.sh --login --no-open
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"
          app=~/Applications/Brimline.app
          codesign --verify --strict "$app"
          lipo "$app/Contents/MacOS/brimline" -verify_arch "$(uname -m)"
          plutil -lint "$app/Contents/Info.plist" ~/Library/LaunchAgents/local.brimline.app.plist
          iconutil --convert iconset --output "$RUNNER_TEMP/Brimline.iconset" "$app/Contents/Resources/Brimline.icns"

      - name: The menu shows the stand-in's figure
        run: go test ./tests/install -count=1 -run TestTheMacMenu -v -args -mac-app ~/Applications/Brimline.app -mac-pictures "$RUNNER_TEMP/pictures"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: macos-menu
          path: ${{ runner.temp }}/pictures

      - name: Put a made-up Claude sign-in in a test keychain
        # Its token has lapsed, so it is read but never sent.
        run: |
          keychain="$RUNNER_TEMP/test.keychain-db"
          security create-keychain -p test "$keychain"
          security unlock-keychain -p test "$keychain"
          security set-keychain-settings "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain
          security add-generic-password -s 'Claude Code-credentials' -a "$USER" \
            -w '{"claudeAiOauth":{"accessToken":"made-up","expiresAt":1000,"subscriptionType":"pro"}}' "$keychain"
          mkdir -p ~/.claude

      - name: The command opens the app, which reads the Keychain item
        run: |
          brimline
          sleep 10
          { brimline accounts --json || [ $? = 3 ]; } | tee "$RUNNER_TEMP/accounts.json"
          jq -e '.accounts[0] | .status == "expired" and (.plan | test("pro"; "i"))' "$RUNNER_TEMP/accounts.json"
          lsappinfo info -only ApplicationType -app local.brimline | grep UIElement

      - name: A second start adds no item, and an upgrade leaves one app
        run: |
          brimline 2>&1 | grep 'already running'
          scripts/install.sh
          test "$(pgrep -x brimline | wc -l)" -eq 1

      - name: Uninstall
        run: |
          scripts/uninstall.sh --purge
          test ! -e ~/Applications/Brimline.app
          test -z "$(pgrep -x brimline)"
