package codex

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/shell"
)

// guard adds our hook, and trust in that one entry, to this process's configuration.
func guard(g *host.Guard) error {
	if runtime.GOOS == "windows" {
		g.Gap = "on Windows, Codex needs `ralph-loop install --host codex` for that"
		return nil
	}
	const line = `"$` + host.SelfVariable + `" hook --host codex`
	// Codex runs a hook only beside the hash of its entry.
	entry := host.ToJSON(host.Handler{Type: "command", Command: line, Timeout: 30}, "")
	hash := hookHash("pre_tool_use", gjson.Result{}, gjson.Parse(entry))
	g.Args = []string{
		"-c", `hooks.PreToolUse=[{hooks=[{type="command",command='` + line + `',timeout=30}]}]`,
		"-c", `hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash="` + hash + `"}}`,
	}
	return nil
}

// sandboxArgs has --ignore-rules, since a command that the user once allowed would run outside the sandbox.
func sandboxArgs(b host.Bounds) ([]string, error) {
	folders := host.Each("--add-dir", append(b.Caches, b.Repository)...)
	return append([]string{"--sandbox", "workspace-write", "--ignore-rules"}, folders...), nil
}

func arguments(request host.Request, given []string) []string {
	// With no prompt among its arguments, Codex reads standard input.
	return slices.Concat([]string{"exec", "--json"}, given, request.Resume("resume"))
}

func prompt(request host.Request) string {
	return host.EscapeSkills(request.Prompt, request.UsersWords())
}

func newReader(report *host.Report) host.Reader { return &reader{Report: report} }

type reader struct {
	*host.Report
	// open holds the ids of the calls that have started and not completed.
	open []string
}

func (r *reader) Event(event gjson.Result) {
	switch kind := event.Get("type").Str; kind {
	case "thread.started":
		r.Began, r.Conversation.ID = true, event.Get("thread_id").Str
	case "item.started", "item.completed":
		r.item(event.Get("item"), kind == "item.completed")
	case "error":
		if retry := readFailure(event.Get("message").Str); retry.Temporary() {
			r.Retry = retry
		}
	case "turn.failed":
		r.Failure = readFailure(event.Get("error.message").Str)
	case "turn.completed":
		total, before := readTokens(event.Get("usage")), r.Conversation.Total
		r.Usage.Tokens = max(total.Tokens-before.Tokens, 0)
		r.Usage.CacheReads = max(total.CacheReads-before.CacheReads, 0)
		r.Ended, r.Retry, r.Conversation.Total = true, nil, total
	}
}

func (r *reader) item(item gjson.Result, completed bool) {
	switch kind := item.Get("type").Str; kind {
	case "error":
	case "agent_message":
		r.Say(item.Get("text").Str)
		if completed {
			r.Speak(r.Message + "\n")
		}
	case "reasoning", "todo_list":
		r.Retry = nil
	default:
		id := item.Get("id").Str
		if !slices.Contains(r.open, id) {
			detail := cmp.Or(host.ToolDetail(item), item.Get("changes.0.path").Str, item.Get("tool").Str)
			r.Call(strings.TrimSuffix(kind, "_execution"), detail)
			r.open = host.Including(r.open, id)
		}
		if completed && kind == "command_execution" && item.Get("exit_code").Type == gjson.Number {
			r.ran(item.Get("command").Str, item.Get("exit_code").Int(), item.Get("aggregated_output").Str)
		}
		if completed {
			r.Tool, r.open = "", slices.DeleteFunc(r.open, func(open string) bool { return open == id })
		}
	}
}

// ran notes a shell call. Codex reads files in no other way.
func (r *reader) ran(command string, status int64, output string) {
	r.RanShell(command)
	if status == 0 {
		r.Reads++
	}
	if r.Reads > 0 || output == "" {
		return
	}
	for _, word := range slices.Concat(shell.Invocations(command)...) {
		if filepath.IsAbs(word) && len(r.Unread) < host.MostListed {
			r.Unread = append(r.Unread, host.Unread{Path: word, Cause: output})
		}
	}
}

// readFailure reads the message of an error event, which is all that Codex puts in one.
func readFailure(message string) *host.Failure {
	kind := host.KindOfStatus(int(cmp.Or(host.NumberAfter(message, "status "), host.NumberAfter(message, "status: "))))
	switch {
	case kind != host.Crash:
	case host.ContainsAny(message, "usage limit", "rate limit"):
		kind = host.RateLimit
	case host.ContainsAny(message, "quota exceeded", "out of credits", "upgrade to plus", "spend cap"):
		kind = host.Billing
	case host.ContainsAny(message, "log in", "sign in", "missing environment variable"):
		kind = host.Login
	case host.ContainsAny(message, "reconnecting", "high demand", "at capacity", "stream disconnected",
		"connection failed", "error sending request", "timed out"):
		kind = host.Outage
	}
	f := host.NewFailure(kind, message)
	f.Reset = resetTime(message, time.Now())
	return f
}

// resetTime reads "try again at 4:43 AM." and "try again at Dec 29th, 2026 7:43 AM.", in local time.
func resetTime(message string, now time.Time) time.Time {
	_, when, _ := strings.Cut(message, "ry again at ")
	return host.ClockTime(strings.NewReplacer("st,", "", "nd,", "", "rd,", "", "th,", "", ")", "").Replace(when), now)
}

// Exited looks in the session's file for commands that could not start, and writes that the read-only sandbox
// refused. The event stream leaves those calls out.
func (r *reader) Exited(int) {
	name := "rollout-*-" + r.Conversation.ID + ".jsonl"
	found, _ := filepath.Glob(filepath.Join(userDir(), "sessions", "*", "*", "*", name))
	if len(found) != 1 {
		return
	}
	var readOnly bool
	var turn host.Report
	for record := range host.OldestFirst(found[0]) {
		payload := record.Get("payload")
		if record.Get("type").Str == "turn_context" {
			readOnly, turn = payload.Get("sandbox_policy.type").Str == "read-only", host.Report{}
		} else if output := payload.Get("output"); strings.HasSuffix(payload.Get("type").Str, "_call_output") {
			turn.ShellEnded(cmp.Or(output.Get("0.text").Str, output.String()))
			refused := host.ContainsAny(output.Raw, "read-only file system", "operation not permitted", "rejected")
			if readOnly && refused {
				turn.Deny("writing files", "")
			}
		}
	}
	r.Denied, r.SandboxFault = turn.Denied, turn.SandboxFault
}
