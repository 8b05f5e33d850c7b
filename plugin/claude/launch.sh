#!/bin/sh
# The hook of the plugin that the marketplace serves, which comes as source with no binary.
# Usage: launch.sh stop|command|plan|other
# The first time that a loop is wanted, it links an installed binary or builds one. Until then it is silent.
# Codex, Copilot CLI and Qwen Code load this plugin too. They drop an entry's "args", so hooks.json has none.
occasion=$1
root=${0%/plugin/claude/launch.sh}
# Claude Code puts this folder on the agent's PATH, and makes a new one for each version of the plugin.
binary=$root/bin/ralph-loop

# pass ends the hook with nothing more to say.
pass() {
	cat >/dev/null
	exit 0
}

loop_above() {
	dir=$1
	while [ -n "$dir" ]; do
		state=$dir/.loophaus/state.json
		[ -f "$state" ] && ! grep -qi '"active"[": ]*false' "$state" && return 0
		[ -e "$dir/.git" ] && break
		case $dir in */*) dir=${dir%/*} ;; *) break ;; esac
	done
	return 1
}

wanted() {
	[ "$occasion" = command ] || [ "$occasion" = plan ] || loop_above "$PWD" || loop_above "${CLAUDE_PROJECT_DIR-}"
}

# Other programs have our name, so a candidate is known by its build record and is not run to find out.
link() {
	for found in "${HOME-}/.local/bin/ralph-loop" "$(command -v ralph-loop)"; do
		case $found in /*) ;; *) continue ;; esac
		if [ -x "$found" ] && LC_ALL=C grep -q 'path.ralph-loop/cmd/ralph-loop' "$found"; then
			ln -sf "$found" "$binary" && return 0
		fi
	done
	return 1
}

build() {
	cause="Go is not installed to build it"
	command -v go >/dev/null || return 1
	cause="building it failed (see $root/build.log)"
	(cd "$root" && CGO_ENABLED=0 GOOS='' GOARCH='' GOWORK=off \
		go build -trimpath -buildvcs=false -ldflags '-s -w' -o "$binary.$$" ./cmd/ralph-loop &&
		mv -f "$binary.$$" "$binary") </dev/null >"$root/build.log" 2>&1
}

explain() {
	text="ralph-loop cannot run a loop: $1. With Go, run: go -C '$root' build -o bin/ralph-loop ./cmd/ralph-loop"
	text="$text . Without Go, unpack a release archive and run: ./ralph-loop install --host claude . Then type the command again."
	text=$(printf '%s' "$text" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g')
	if [ "$occasion" = command ]; then
		printf '{"continue":false,"stopReason":"%s"}\n' "$text"
	else
		printf '{"systemMessage":"%s"}\n' "$text"
	fi
}

if ! [ -x "$binary" ]; then
	[ -d "$root/bin" ] || mkdir "$root/bin" 2>/dev/null
	wanted || pass
	if ! link; then
		# The other events have short timeouts, and the next stop comes soon.
		[ "$occasion" = other ] && pass
		build || { explain "its binary is missing, and $cause"; pass; }
	fi
fi
[ "$occasion" = plan ] && pass
# The binary tells from the event which host is calling.
"$binary" hook --via plugin && exit 0
[ "$occasion" != other ] && wanted && explain "its binary, $binary, is broken"
pass
