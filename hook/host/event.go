package host

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// mostCounted is far above any real usage, and low enough that sums cannot overflow.
const mostCounted = 1 << 40

// Detect returns the host that wrote a payload, for a hook that was installed without --host.
func Detect(payload []byte) Host {
	fields := gjson.ParseBytes(payload)
	switch fields.Get("hook_event_name").Str {
	case "AfterAgent", "BeforeAgent", "BeforeTool":
		return gemini{}
	}
	if fields.Get("turn_id").Exists() && !fields.Get("prompt_id").Exists() {
		return codex{}
	}
	return claude{}
}

// newEvent reads the fields that all hosts name alike. A payload that names no event is a stop.
func newEvent(fields gjson.Result, payload []byte, stop string) Event {
	return Event{
		Name:       cmp.Or(fields.Get("hook_event_name").String(), stop),
		Session:    fields.Get("session_id").Str,
		Cwd:        fields.Get("cwd").Str,
		Transcript: fields.Get("transcript_path").Str,
		Payload:    payload,
	}
}

func startKind(fields gjson.Result) Kind {
	if fields.Get("source").Str == "compact" {
		return Compacted
	}
	return Opened
}

func closeCause(fields gjson.Result) string {
	if fields.Get("reason").Str == "clear" {
		return "/clear"
	}
	return "the conversation being closed"
}

// TypedCommand splits text that starts with one of the sigils and the name of a command that the hook
// answers, with or without a plugin's prefix. The name is empty for any other text.
func TypedCommand(text, sigils string) (name, args string) {
	word := strings.TrimLeftFunc(text, unicode.IsSpace)
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, args = word[:end], strings.TrimSpace(word[end:])
	}
	if word == "" || !strings.Contains(sigils, word[:1]) {
		return "", ""
	}
	if name = ownCommand(word[1:]); name == "" {
		return "", ""
	}
	return name, args
}

// amount reads a count from a file that we do not control.
func amount(number gjson.Result) int64 { return int64(min(max(number.Num, 0), mostCounted)) }
