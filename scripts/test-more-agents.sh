#!/bin/sh
# Tests Brimline under the real OpenCode 1 and 2, Copilot CLI and pi, without a network. CI leaves them
# out, because they take 1.3 GB, and reads what they wrote instead: BRIMLINE_TEST_RECORD=1 renews that.
# pi needs Node 22 or later.
#
# Usage: scripts/test-more-agents.sh [FOLDER]
set -eu
cd "$(dirname "$0")/.."

folder=${1:-"$PWD/.tools/more-agents"}
for client in opencode1=opencode-ai@1.19.5 opencode2=@opencode/cli@2.2.5 copilot=@github/copilot@1.0.102 \
	pi=@earendil-works/pi-coding-agent@1.12.0; do
	name=${client%%=*}
	if [ ! -d "$folder/$name/node_modules" ]; then
		mkdir -p "$folder/$name"
		# OpenCode runs itself as it is installed, and would make its folders in the user's home.
		own=$folder/$name/installing
		XDG_CONFIG_HOME=$own XDG_DATA_HOME=$own XDG_STATE_HOME=$own XDG_CACHE_HOME=$own \
			npm install --prefix "$folder/$name" --save-exact --no-audit --no-fund --loglevel error "${client#*=}"
	fi
	BRIMLINE_TEST_CLIENT=$name BRIMLINE_TEST_AGENTS="$folder/$name" go test -count=1 \
		./tests/guard ./tests/spend -run 'TestRealOpenCode|TestRealCopilotCLI|TestRealPi'
done
