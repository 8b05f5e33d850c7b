#!/bin/sh
# Fetches the test runners and linters that scripts/cheats runs, at the versions that its figures are for.
# They go to $RALPH_CHECK_TOOLS (default ~/.cache/ralph-loop-check-tools); nothing else on the machine changes.
# Go, Node, Rust and make are the machine's own.
set -eu

tools=${RALPH_CHECK_TOOLS:-$HOME/.cache/ralph-loop-check-tools}
node="eslint@9.39.1 jest@30.5.2 typescript@5.9.3 vitest@3.2.4"
python="coverage==7.16.0 mypy==2.3.0 pytest==9.1.1 pytest-cov==7.1.0 ruff==0.16.9 uv==0.12.21"

# A part is complete when its list is there, which is written last.
has() { [ "$(cat "$tools/$1.installed" 2>/dev/null)" = "$2" ]; }

mkdir -p "$tools"
# shellcheck disable=SC2086 # The lists are split on purpose.
if ! has node "$node"; then
	rm -rf "$tools/node" && mkdir "$tools/node"
	echo '{"private": true}' >"$tools/node/package.json"
	npm install --prefix "$tools/node" --no-audit --no-fund --ignore-scripts $node
	echo "$node" >"$tools/node.installed"
fi
# shellcheck disable=SC2086
if ! has python "$python"; then
	rm -rf "$tools/python"
	if command -v micromamba >/dev/null; then
		micromamba create -y -p "$tools/python" -c conda-forge python=3.11 $python
	else
		python3 -m venv "$tools/python"
		"$tools/python/bin/pip" install -q $python
	fi
	echo "$python" >"$tools/python.installed"
fi
echo "The tools are in $tools."
