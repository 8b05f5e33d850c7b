package host

import (
	"runtime"
	"strings"
)

const (
	windows = runtime.GOOS == "windows"
	// LongSeconds is for the events that run checks and baselines.
	LongSeconds = 24 * 60 * 60
	// ShortSeconds is for the rest.
	ShortSeconds = 30
	// HookInfix follows the program in each of our shell lines.
	HookInfix = " hook --host "
	// These end a shell line. Hosts refuse the prompt or the tool call when a hook exits with 2, as a
	// crash does, and Gemini CLI with any status above 1, such as 127 for a missing program.
	posixEnding      = " || exit 1"
	powerShellEnding = "; exit 0"
)

// Hook is one entry that we want under a host's "hooks".
type Hook struct {
	Event, Matcher string
	Handler
	// Earlier is an earlier form of the Command, which is left as it is where it stands.
	Earlier string
}

// Handler is the command of a hook, in the shape that hosts share.
type Handler struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout"`
}

// Group is one element of the list under an event.
type Group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// Group returns the hook as it is listed under its event.
func (h Hook) Group() Group { return Group{h.Matcher, []Handler{h.Handler}} }

// NeverFailing returns the hook with a shell line that always exits with 0. Both kinds of shell take this ending.
func (h Hook) NeverFailing() Hook {
	h.Command = WithoutEnding(h.Command) + powerShellEnding
	return h
}

// Hooks returns the entries that have the named host call the binary at some events.
func (p Place) Hooks(name string, timeout int, events ...string) (hooks []Hook) {
	handler := Handler{Type: "command", Command: shellLine(p.Binary, p.HookArgs(name)), Timeout: timeout}
	for _, event := range events {
		hooks = append(hooks, Hook{Event: event, Handler: handler})
	}
	return hooks
}

// HookArgs name the registration to the hook, which may be reached through several.
func (p Place) HookArgs(name string) []string {
	via := "user"
	if p.Project != "" {
		via = "project"
	}
	return []string{"hook", "--host", name, "--via", via}
}

// IsOwnHook reports whether a hook's shell line is one that Install wrote, wherever the binary was then.
func IsOwnHook(line string) bool {
	line = WithoutEnding(line)
	at := strings.LastIndex(line, HookInfix)
	if at < 0 {
		return false
	}
	program := strings.TrimSuffix(strings.TrimSuffix(line[:at], "'"), ".exe")
	words := strings.Fields(line[at+len(HookInfix):])
	return (strings.HasSuffix(program, "/ralph-loop") || strings.HasSuffix(program, `\ralph-loop`)) &&
		len(words) == 3 && words[1] == "--via"
}

// WithoutEnding returns a shell line less what sets its exit status.
func WithoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, posixEnding), powerShellEnding)
}

// shellLine is for the hosts that hand a hook to a shell: PowerShell on Windows, a POSIX one elsewhere.
func shellLine(program string, args []string) string {
	switch {
	case !strings.ContainsFunc(program, needsQuotes):
	case windows:
		program = "& " + QuotePowerShell(program)
	default:
		// The quotes are closed after a dollar sign because Gemini CLI expands $NAME in its settings.
		program = "'" + strings.NewReplacer(`'`, `'\''`, `$`, `$''`).Replace(program) + "'"
	}
	line := program + " " + strings.Join(args, " ")
	if windows {
		return line + powerShellEnding
	}
	return line + posixEnding
}

func needsQuotes(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("/._-:", r)
	return !plain && (!windows || r != '\\')
}

// QuotePowerShell quotes text as one word.
func QuotePowerShell(text string) string {
	// PowerShell ends a string at a curly apostrophe too.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(text) + "'"
}
