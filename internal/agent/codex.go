package agent

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/hook/host"
	"ralph-loop/internal/loop"
)

type codex struct{}

// Codex runs a hook only beside the hash of its entry. The entry never varies, so neither does the hash.
const (
	codexHook     = `"$RALPH_LOOP_BIN" hook --host codex`
	codexHookHash = "sha256:4ac2a3698f931566823d69fe665f28dbe4add82828c9caafb11811ec7bae1745"
)

// guard adds our hook, and trust in that one entry, to this process's configuration.
func (codex) guard(*Agent, []string) (guard, error) {
	if runtime.GOOS == "windows" {
		return guard{gap: "on Windows, Codex needs `ralph-loop install --host codex` for that"}, nil
	}
	self, err := selfVariable()
	return guard{env: []string{self}, args: []string{
		"-c", `hooks.PreToolUse=[{hooks=[{type="command",command='` + codexHook + `',timeout=30}]}]`,
		"-c", `hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash="` + codexHookHash + `"}}`,
	}}, err
}

func (codex) arguments(pass Pass, given []string) []string {
	args := slices.Concat([]string{"exec", "--json"}, given)
	if id := pass.Conversation.ID; id != "" {
		args = append(args, "resume", id)
	}
	// With no prompt among its arguments, Codex reads standard input.
	return args
}

func (codex) reader(t *tally) reader { return &codexReader{tally: t} }

type codexReader struct {
	*tally
	// open holds the ids of the calls that have started and not completed.
	open []string
}

func (c *codexReader) event(event gjson.Result) {
	switch kind := event.Get("type").Str; kind {
	case "thread.started":
		c.began, c.Conversation.ID = true, event.Get("thread_id").Str
	case "item.started", "item.completed":
		c.item(event.Get("item"), kind == "item.completed")
	case "error":
		if retry := codexFailure(event.Get("message").Str); retry.Temporary() {
			c.retry = retry
		}
	case "turn.failed":
		c.Failure = codexFailure(event.Get("error.message").Str)
	case "turn.completed":
		usage, before := event.Get("usage"), c.Conversation.Total
		cached := usage.Get("cached_input_tokens").Int()
		total := loop.Usage{Tokens: usage.Get("input_tokens").Int() - cached + usage.Get("output_tokens").Int(), CacheReads: cached}
		c.spent(loop.Usage{Tokens: max(total.Tokens-before.Tokens, 0), CacheReads: max(cached-before.CacheReads, 0)})
		c.ended, c.retry, c.Conversation.Total = true, nil, total
	}
}

func (c *codexReader) item(item gjson.Result, completed bool) {
	switch kind := item.Get("type").Str; kind {
	case "error":
	case "agent_message":
		c.say(item.Get("text").Str)
	case "reasoning", "todo_list":
		c.retry = nil
	default:
		id := item.Get("id").Str
		if !slices.Contains(c.open, id) {
			c.call(strings.TrimSuffix(kind, "_execution"), cmp.Or(toolDetail(item), item.Get("changes.0.path").Str, item.Get("tool").Str))
			c.open = including(c.open, id)
		}
		if completed {
			c.tool, c.open = "", slices.DeleteFunc(c.open, func(open string) bool { return open == id })
		}
	}
}

// codexFailure reads the message of an error event, which is all that Codex puts in one.
func codexFailure(message string) *Failure {
	kind := kindOf(int(cmp.Or(numberAfter(message, "status "), numberAfter(message, "status: "))))
	switch {
	case kind != Crash:
	case mentions(message, "usage limit", "rate limit"):
		kind = RateLimit
	case mentions(message, "quota exceeded", "out of credits", "upgrade to plus", "spend cap"):
		kind = Billing
	case mentions(message, "log in", "sign in", "missing environment variable"):
		kind = Login
	case mentions(message, "reconnecting", "high demand", "at capacity", "stream disconnected", "connection failed", "error sending request", "timed out"):
		kind = Outage
	}
	f := failure(kind, message)
	f.Reset = codexReset(message, time.Now())
	return f
}

// codexReset reads "try again at 4:43 AM." and "try again at Dec 29th, 2026 7:43 AM.", in local time.
func codexReset(message string, now time.Time) time.Time {
	_, when, _ := strings.Cut(message, "ry again at ")
	when = strings.NewReplacer("st,", ",", "nd,", ",", "rd,", ",", "th,", ",").Replace(strings.TrimRight(when, ".)"))
	for _, text := range []string{when, now.Format("Jan 2, 2006 ") + when} {
		if at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", text, now.Location()); err == nil {
			// The seconds were cut off.
			return at.Add(time.Minute)
		}
	}
	return time.Time{}
}

func (*codexReader) diagnostic(string) {}

// exited looks in the session's file for writes that the read-only sandbox refused. The event stream leaves those calls out.
func (c *codexReader) exited(int) {
	home, _ := os.UserHomeDir()
	sessions := filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "sessions")
	found, _ := filepath.Glob(filepath.Join(sessions, "*", "*", "*", "rollout-*-"+c.Conversation.ID+".jsonl"))
	if len(found) != 1 {
		return
	}
	file, err := os.Open(found[0])
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	readOnly := false
	_, _ = io.Copy(&host.Stream{Line: func(line []byte) {
		switch {
		case gjson.GetBytes(line, "type").Str == "turn_context":
			readOnly, c.Denied = gjson.GetBytes(line, "payload.sandbox_policy.type").Str == "read-only", nil
		case readOnly && strings.HasSuffix(gjson.GetBytes(line, "payload.type").Str, "_call_output") &&
			mentions(gjson.GetBytes(line, "payload.output").Raw, "read-only file system", "operation not permitted", "rejected"):
			c.deny("writing files", "--sandbox workspace-write")
		}
	}}, file)
}
