package plugin

import "strings"

const (
	// longSeconds is for the events that run checks and baselines.
	longSeconds  = 24 * 60 * 60
	shortSeconds = 30
	// hookInfix follows the program in each of our shell lines.
	hookInfix = " hook --host "
	// These end a shell line. Hosts refuse the prompt or the tool call when a hook exits with 2, as a
	// crash does, and Gemini CLI with any status above 1, such as 127 for a missing program.
	posixEnding      = " || exit 1"
	powerShellEnding = "; exit 0"
)

// hook is one entry that we want under a host's "hooks".
type hook struct {
	event, matcher string
	handler        handler
	// alsoRight is an earlier form of the handler, which is left as it is where it stands.
	alsoRight *handler
}

// handler and group are the shapes that Claude Code, Codex and Gemini CLI share.
type handler struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

func (h hook) group() group { return group{h.matcher, []handler{h.handler}} }

func hookArgs(host, via string) []string { return []string{"hook", "--host", host, "--via", via} }

// IsOwnHook reports whether a hook's shell line is one that Install wrote, wherever the binary was then.
func IsOwnHook(line string) bool {
	line = withoutEnding(line)
	at := strings.LastIndex(line, hookInfix)
	if at < 0 {
		return false
	}
	program := strings.TrimSuffix(strings.TrimSuffix(line[:at], "'"), ".exe")
	words := strings.Fields(line[at+len(hookInfix):])
	return (strings.HasSuffix(program, "/ralph-loop") || strings.HasSuffix(program, `\ralph-loop`)) &&
		len(words) == 3 && words[1] == "--via"
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, posixEnding), powerShellEnding)
}

// shellLine is for the hosts that hand a hook to a shell: PowerShell on Windows, a POSIX one elsewhere.
func shellLine(program string, args []string) string {
	switch {
	case !strings.ContainsFunc(program, needsQuotes):
	case windows:
		program = "& " + quotePowerShell(program)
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

func quotePowerShell(text string) string {
	// PowerShell ends a string at a curly apostrophe too.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(text) + "'"
}
