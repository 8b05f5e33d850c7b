package copilot

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// guard loads a plugin for the session. If our binary fails there, Copilot CLI refuses the call.
func guard(g *host.Guard) error {
	command := `"$` + host.SelfVariable + `" hook --host copilot`
	if runtime.GOOS == "windows" {
		command = "& $env:" + host.SelfVariable + " hook --host copilot"
	}
	hook := host.Hook{Event: "PreToolUse", Matcher: "Bash"}
	hook.Command, hook.Timeout = command, host.ShortSeconds
	_, errHooks := g.Write("hooks.json", hooksFile(hook))
	_, errManifest := g.Write("plugin.json", `{"name":"ralph-loop-run"}`)
	g.Args = []string{"--plugin-dir", g.Scratch}
	if g.Flag("--config-dir") != "" {
		g.Notes = append(g.Notes, "With --config-dir, Copilot CLI's tokens are not counted. Set COPILOT_HOME instead.")
	}
	return cmp.Or(errHooks, errManifest)
}

func sandboxArgs(b host.Bounds) ([]string, error) {
	folders := host.Each("--add-dir", append(b.Caches, b.Repository)...)
	return append([]string{"--allow-all-tools", "--sandbox"}, folders...), nil
}

// configDir is where a start with the user's arguments finds their settings.
func configDir(given []string) string {
	return cmp.Or(host.LastValue(given, "--config-dir"), userDir())
}

func hooksOff(dir string, given []string) string {
	return host.DisableAllHooks(readSettings(dir, configDir(given)))
}

// With no prompt among its arguments, Copilot CLI reads standard input. --session-id resumes a session that exists.
func arguments(request host.Request, given []string) []string {
	return slices.Concat([]string{"--output-format", "json"}, request.Resume("--session-id"), given)
}

// Only its terminal UI takes @word for a file.
func prompt(request host.Request) string { return request.Prompt }

// newReader names the conversation, because the output does that only at its end, and has no tokens: those are
// in the transcript.
func newReader(report *host.Report) host.Reader {
	if report.Conversation.ID == "" {
		var id [14]byte
		_, _ = rand.Read(id[:]) // It never fails.
		report.Conversation.ID = fmt.Sprintf("%x-%x-40%x-80%x-%x", id[:4], id[4:6], id[6:7], id[7:8], id[8:])
	}
	return &reader{Report: report, began: time.Now()}
}

type reader struct {
	*host.Report
	// began and cursor are the meter's.
	began  time.Time
	cursor string
	// subagents counts those that are at work.
	subagents int
}

func (r *reader) Event(event gjson.Result) {
	data, main := event.Get("data"), !event.Get("agentId").Exists()
	switch event.Get("type").Str {
	case "assistant.turn_start":
		r.Began, r.Ended, r.Answered = true, false, false
	case "assistant.message":
		r.count()
		r.Retry = nil
		if main {
			r.SayAloud(data.Get("content").Str)
		}
	case "tool.execution_start":
		// One with no model is Copilot CLI's own, which fetches the result of background work.
		if data.Get("model").Exists() {
			call := host.NewToolCall(data.Get("toolCallId").Str, data.Get("toolName").Str, data.Get("arguments"))
			r.StartCall(call, main)
		}
	case "tool.execution_complete":
		r.endCall(data)
	case "subagent.started":
		r.subagents++
	case "subagent.completed", "subagent.failed":
		r.subagents--
	case "system.notification":
		ended := func(b loop.Background) bool { return b.ID == data.Get("kind.shellId").Str }
		r.Background = slices.DeleteFunc(r.Background, ended)
	case "model.call_failure":
		r.retrying(data)
	case "session.error":
		if main {
			r.Began, r.Retry, r.Failure = true, nil, readFailure(data, r.Retry)
		}
	case "assistant.idle":
		// It does not exit while a background command runs.
		r.Ended = r.Ended || main
		r.Answered = r.Ended && len(r.Background) > 0 && r.subagents <= 0
	case "result":
		r.Ended = event.Get("exitCode").Int() == 0
	}
}

func (r *reader) count() {
	event := host.Event{Transcript: transcriptOf(r.Conversation.ID)}
	// A transcript that cannot be read now is counted when it can.
	used, cursor, _ := adapter{}.Meter(event, r.cursor, r.began)
	used.ToolCalls = 0
	r.Usage, r.cursor = r.Usage.Plus(used), cursor
}

func (r *reader) endCall(data gjson.Result) {
	call := r.EndCall(data.Get("toolCallId").Str, data.Get("error.message").Str)
	if call.Name == "bash" && data.Get("success").Bool() {
		r.RanShell(call.Detail)
		r.ShellEnded(data.Get("result.content").Str)
	}
	switch denied := strings.HasPrefix(data.Get("error.message").Str, "Permission denied"); {
	case call.ID == "":
	case denied && data.Get("error.code").Str == "denied":
		r.Deny(call.Name, "")
	case call.Name != "bash" && call.Name != "powershell":
	case data.Get("success").Bool() && !data.Get("shellExecution.exitCode").Exists():
		result := data.Get("result.content").Str
		if at := strings.LastIndex(result, "shellId: "); at >= 0 && len(r.Background) < host.MostListed {
			id, _, _ := strings.Cut(strings.ReplaceAll(result[at+len("shellId: "):], ">", " "), " ")
			r.Background = append(r.Background, loop.Background{ID: id, Text: call.Detail})
		}
	}
}

// retrying notes a request that failed. The event that says it is tried again comes only after the wait, and an
// error follows at once if it is not.
func (r *reader) retrying(data gjson.Result) {
	kind := host.KindOfStatus(int(data.Get("statusCode").Int()))
	if data.Get("failureKind").Str == "transport" {
		kind = host.Outage
	}
	message := data.Get("errorMessage").Str
	if retry := host.NewFailure(kind, cmp.Or(gjson.Get(message, "message").Str, message)); retry.Temporary() {
		r.Retry = retry
	}
}

// readFailure is given the last request's failure, because an error with no HTTP status does not say what it was.
func readFailure(data gjson.Result, last *host.Failure) *host.Failure {
	kind, message := host.KindOfStatus(int(data.Get("statusCode").Int())), data.Get("message").Str
	if last != nil && !data.Get("statusCode").Exists() {
		kind = last.Kind
	}
	switch data.Get("errorType").Str {
	case "authentication", "authorization":
		kind = host.Login
	case "quota":
		kind = host.Billing
	case "rate_limit":
		kind = host.RateLimit
	}
	return host.NewFailure(kind, message)
}

func (r *reader) Exited(status int) {
	r.count()
	r.Ended = r.Ended && status == 0
}
