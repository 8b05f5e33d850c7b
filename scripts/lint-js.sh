#!/bin/sh
# Lints every JavaScript file with eslint, and checks the JSDoc types of those that ship with tsc.
# The tools are installed once, in a cache folder, so the checkout needs no package.json.
set -eu

packages="eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@7.1.2 @types/node@26.6.12"
tools="${XDG_CACHE_HOME:-$HOME/.cache}/ralph-loop-js"
cd "$(dirname "$0")/.."

if [ "$(cat "$tools/installed" 2>/dev/null)" != "$packages" ]; then
	mkdir -p "$tools"
	# shellcheck disable=SC2086 # one word for each package
	npm install --prefix "$tools" --no-audit --no-fund --ignore-scripts --loglevel error $packages
	echo "$packages" >"$tools/installed"
fi

# The settings live beside the tools, where their imports resolve.
cat >"$tools/eslint.config.mjs" <<'EOF'
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
EOF

scripts() { git ls-files -z --cached --others --exclude-standard -- '*.js' '*.mjs' '*.cjs' "$@"; }

scripts | xargs -0 "$tools/node_modules/.bin/eslint" --config "$tools/eslint.config.mjs" --max-warnings 0
scripts ':!*.test.*' ':!*/testdata/*' | xargs -0 "$tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict \
	--target es2022 --module preserve --typeRoots "$tools/node_modules/@types" --types node --skipLibCheck
