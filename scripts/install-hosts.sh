#!/bin/sh
# Fetches the agent hosts that the real-host tests run, at the versions they were written for.
# They go to $RALPH_HOSTS (default ~/.cache/ralph-loop-hosts); nothing else on the machine changes.
set -eu

hosts=${RALPH_HOSTS:-$HOME/.cache/ralph-loop-hosts}
claude=2.1.358 opencode=1.19.5 codex=0.177.3 gemini=0.72.0 copilot=1.0.102 kilo=7.7.7 codex_acp=2.13.0

has() {
	grep -qs "\"version\": *\"$2\"" "$hosts/node_modules/$1/package.json"
}

# These two packages hold a stub until their install script puts the real program in its place.
is_program() {
	[ -f "$hosts/node_modules/.bin/$1" ] && [ "$(wc -c <"$hosts/node_modules/.bin/$1")" -gt 1000000 ]
}

installed() {
	has @anthropic-ai/claude-code $claude && has opencode-ai $opencode &&
		has @openai/codex $codex && has @google/gemini-cli $gemini &&
		has @github/copilot $copilot && has @kilocode/cli $kilo &&
		has @agentclientprotocol/codex-acp $codex_acp &&
		is_program claude && is_program opencode
}

if ! installed; then
	mkdir -p "$hosts"
	# npm 11 wants to be told which packages may run an install script.
	cat >"$hosts/package.json" <<JSON
{
  "private": true,
  "dependencies": {
    "@agentclientprotocol/codex-acp": "$codex_acp",
    "@anthropic-ai/claude-code": "$claude",
    "@github/copilot": "$copilot",
    "@google/gemini-cli": "$gemini",
    "@kilocode/cli": "$kilo",
    "@openai/codex": "$codex",
    "opencode-ai": "$opencode"
  },
  "allowScripts": {
    "@anthropic-ai/claude-code": true,
    "@kilocode/cli": true,
    "opencode-ai": true,
    "@github/keytar": false,
    "node-pty": false
  }
}
JSON
	rm -rf "$hosts/node_modules" "$hosts/package-lock.json"
	npm install --prefix "$hosts" --no-audit --no-fund --ignore-scripts
	# The install scripts start their hosts, which make their folders in HOME.
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	unshare --map-root-user --net env -i PATH="$PATH" HOME="$scratch" npm rebuild --prefix "$hosts" --no-update-notifier
	if ! installed; then
		echo "The hosts in $hosts are incomplete. Check that npm installs optional packages (npm config get omit)." >&2
		exit 1
	fi
fi
echo "The hosts are in $hosts."
