package claude

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/shell"
)

// guard loads a plugin for the session. --settings would displace one that the user passes.
func guard(g *host.Guard) error {
	// An older Claude Code drops "args", and would hand a path to the shell as a command line.
	command := `"\"$` + host.SelfVariable + `\" hook --host claude"`
	if runtime.GOOS == "windows" {
		command = string(gjson.AppendJSONString(nil, g.Self)) + `,"args":["hook","--host","claude"]`
	}
	_, errHooks := g.Write("hooks/hooks.json", `{"hooks":{"PreToolUse":[{"matcher":"Bash|PowerShell|Monitor",`+
		`"hooks":[{"type":"command","command":`+command+`}]}]}}`)
	_, errManifest := g.Write(manifestFile, `{"name":"ralph-loop-run"}`)
	g.Args = []string{"--plugin-dir", g.Scratch}
	if flag := g.Flag("--bare", "--safe-mode"); flag != "" {
		g.Gap = "Claude Code runs no hooks with " + flag
	}
	return cmp.Or(errHooks, errManifest)
}

// sandboxArgs builds on the user's --settings, since only the last counts.
func sandboxArgs(b host.Bounds) (args []string, err error) {
	settings := "{}"
	if given := givenSettings(b.Dir, b.Given); len(given) > 0 {
		settings, err = given[0].JSON.Raw, given[0].Err
	}
	set := func(key string, value any) {
		if err == nil {
			settings, err = sjson.Set(settings, key, value)
		}
	}
	set("sandbox.enabled", true)
	set("sandbox.allowUnsandboxedCommands", false)
	// Or it would only warn, and run commands unconfined.
	set("sandbox.failIfUnavailable", true)
	// A second slash makes a path absolute.
	for _, cache := range b.Caches {
		set("sandbox.filesystem.allowWrite.-1", "/"+cache)
	}
	set("permissions.allow.-1", "Read(/"+b.Logs+"/**)")
	if b.Repository != b.Dir {
		set("permissions.additionalDirectories.-1", b.Repository)
	}
	return []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--settings", settings}, err
}

func arguments(request host.Request, given []string) []string {
	// Only the partial messages carry a request's real count of output tokens.
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"}
	if request.Conversation.ID == "" && request.CostLeft > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(request.CostLeft, 'f', -1, 64))
	}
	return slices.Concat(args, request.Resume("--resume"), given)
}

func prompt(request host.Request) string {
	return host.EscapeFiles(request.Prompt, request.UsersWords())
}

func newReader(report *host.Report) host.Reader {
	return &reader{Report: report, requests: map[string]tokens{}, hooked: map[string]bool{}}
}

type reader struct {
	*host.Report
	// requests holds the usage of recent messages, which is repeated and corrected line by line.
	requests map[string]tokens
	order    []string
	// totals is the sum of the results so far. Background work makes more than one.
	totals loop.Usage
	reset  time.Time
	// hooked holds the calls that a hook refused, which no flag would allow.
	hooked map[string]bool
	// inTurn means that the agent is at work, and subagents that some of its own are, in the background.
	inTurn, subagents bool
}

func (r *reader) Event(event gjson.Result) {
	switch event.Get("type").Str {
	case "system":
		r.system(event)
	case "stream_event":
		if event.Get("event.type").Str == "message_delta" {
			r.count(event.Get("api_message_id").Str, event.Get("event.usage"))
		}
		r.Retry = nil
	case "assistant":
		r.assistant(event)
	case "user":
		r.Tool = ""
		for _, block := range event.Get("message.content").Array() {
			r.toolResult(block)
		}
	case "rate_limit_event":
		limit := event.Get("rate_limit_info")
		if at := limit.Get("resetsAt").Int(); at > 0 && limit.Get("status").Str == "rejected" {
			r.reset = time.Unix(at, 0)
		}
	case "result":
		r.result(event)
	}
	r.Answered = r.Ended && !r.inTurn && !r.subagents
}

func (r *reader) toolResult(block gjson.Result) {
	id, content, failed := block.Get("tool_use_id").Str, block.Get("content"), block.Get("is_error").Bool()
	if failed && (strings.Contains(content.Raw, "PreToolUse") || strings.Contains(content.Raw, "ralph-loop:")) {
		r.hooked[id] = true
	}
	var failure string
	if failed {
		failure = cmp.Or(content.Get("0.text").Str, content.String(), "it failed")
	}
	call := r.EndCall(id, failure)
	if slices.Contains(shells(), call.Name) && (!failed || strings.HasPrefix(failure, "Exit code ")) {
		r.RanShell(call.Detail)
		r.ShellEnded(failure)
	}
}

func (r *reader) system(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "init":
		r.Began, r.inTurn, r.Conversation.ID = true, true, event.Get("session_id").Str
	case "background_tasks_changed":
		r.background(event.Get("tasks"))
	case "api_retry":
		status := cmp.Or(int(event.Get("error_status").Int()), 503)
		if retry := host.NewFailure(host.KindOfStatus(status), ""); retry.Temporary() {
			r.Retry, retry.Reset = retry, host.FromNow(event.Get("retry_delay_ms").Float()/1000)
		}
	case "permission_denied":
		r.denied(event)
	}
}

// background takes the whole list of tasks. Any that is no shell is left for the host to wait for.
func (r *reader) background(tasks gjson.Result) {
	r.Background, r.subagents = nil, false
	for _, task := range tasks.Array() {
		if host.ContainsAny(task.Get("task_type").Str, "bash", "shell", "monitor") {
			command := loop.Background{ID: task.Get("task_id").Str, Text: task.Get("description").Str}
			r.Background = append(r.Background, command)
		} else {
			r.subagents = true
		}
	}
}

func (r *reader) denied(call gjson.Result) {
	if tool := call.Get("tool_name").Str; shell.Among(tool, "Bash Edit Write MultiEdit NotebookEdit") {
		r.Deny(tool, "")
	} else {
		r.Deny(tool, "--allowedTools "+tool)
	}
}

func (r *reader) assistant(event gjson.Result) {
	main := event.Get("parent_tool_use_id").Str == ""
	r.inTurn = r.inTurn || main
	if code := event.Get("error").Str; code != "" {
		if main {
			text := event.Get("message.content.0.text").Str
			status := cmp.Or(int(event.Get("api_error_status").Int()), limitStatus(text))
			r.Failure = host.NewFailure(failureKind(code, status), text)
		}
		return
	}
	r.count(event.Get("message.id").Str, event.Get("message.usage"))
	for _, block := range event.Get("message.content").Array() {
		switch block.Get("type").Str {
		case "text":
			if main {
				r.SayAloud(block.Get("text").Str)
			}
		case "tool_use":
			r.StartCall(host.NewToolCall(block.Get("id").Str, block.Get("name").Str, block.Get("input")), main)
		}
	}
}

func failureKind(code string, status int) host.FailureKind {
	switch code {
	case "rate_limit":
		return host.RateLimit
	case "server_error", "overloaded":
		return host.Outage
	case "authentication_failed":
		return host.Login
	case "billing_error":
		return host.Billing
	}
	return host.KindOfStatus(status)
}

// count adds what a message's usage has grown by.
func (r *reader) count(id string, usage gjson.Result) {
	const remembered = 256
	before, seen := r.requests[id]
	if !seen {
		r.order = append(r.order, id)
	}
	if len(r.order) > remembered {
		delete(r.requests, r.order[0])
		r.order = r.order[1:]
	}
	now := readTokens(usage)
	now = tokens{max(now.input, before.input), max(now.output, before.output), max(now.cacheReads, before.cacheReads)}
	r.requests[id] = now
	r.Usage.Tokens += now.input + now.output - before.input - before.output
	r.Usage.CacheReads += now.cacheReads - before.cacheReads
}

// total takes a result's usage, from the fullest figures that it has.
func (r *reader) total(event gjson.Result) {
	// modelUsage counts from the start of a resumed conversation. Versions before this field did not.
	models := event.Get("model_usage_since_last_result")
	byResult := models.Exists()
	if !byResult {
		models, r.totals = event.Get("modelUsage"), loop.Usage{}
	}
	models.ForEach(func(_, model gjson.Result) bool {
		r.totals.Tokens += host.Sum(model, "inputTokens", "outputTokens", "cacheCreationInputTokens")
		r.totals.CacheReads += host.Sum(model, "cacheReadInputTokens")
		r.totals.Cost += model.Get("costUSD").Float()
		return true
	})
	if !byResult {
		usage := readTokens(event.Get("usage"))
		r.totals.Cost = cmp.Or(r.totals.Cost, event.Get("total_cost_usd").Float())
		r.totals.Tokens = cmp.Or(r.totals.Tokens, usage.input+usage.output)
		r.totals.CacheReads = cmp.Or(r.totals.CacheReads, usage.cacheReads)
	}
	r.Usage.Tokens = max(r.Usage.Tokens, r.totals.Tokens)
	r.Usage.CacheReads = max(r.Usage.CacheReads, r.totals.CacheReads)
	r.Usage.Cost = r.totals.Cost
}

func (r *reader) result(event gjson.Result) {
	r.total(event)
	for _, call := range event.Get("permission_denials").Array() {
		if !r.hooked[call.Get("tool_use_id").Str] {
			r.denied(call)
		}
	}
	r.Ended, r.inTurn, r.Tool, r.Retry = true, false, "", nil
	switch subtype := event.Get("subtype").Str; {
	case subtype == "error_max_budget_usd" || subtype == "error_max_turns":
		// The pass used what it was allowed.
	case !event.Get("is_error").Bool() && !strings.HasPrefix(subtype, "error"):
		r.Say(event.Get("result").Str)
		if output := event.Get("structured_output"); output.IsObject() {
			r.Say(output.Raw)
		}
		r.Conversation.ID = cmp.Or(r.Conversation.ID, event.Get("session_id").Str)
	case r.Failure == nil:
		text := cmp.Or(event.Get("result").Str, event.Get("errors.0").Str, subtype)
		status := cmp.Or(int(event.Get("api_error_status").Int()), statusOf(text))
		r.Failure = host.NewFailure(failureKind(event.Get("error").Str, status), text)
		if at, err := strconv.ParseInt(strings.TrimPrefix(text, limitReached+"|"), 10, 64); err == nil {
			r.reset = time.Unix(at, 0)
		}
	}
}

const limitReached = "Claude AI usage limit reached"

// statusOf is the HTTP status behind an error result that gives none, by the host's own words at its start.
func statusOf(text string) int {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch {
	case starts(limitReached):
		return 429
	case starts("Invalid API key"), starts("Not logged in"):
		return 401
	case starts("Credit balance is too low"):
		return 402
	case starts("API Error: "):
		code, _, _ := strings.Cut(strings.TrimPrefix(text, "API Error: "), " ")
		status, _ := strconv.Atoi(code)
		return status
	}
	return limitStatus(text)
}

func (r *reader) Exited(int) {
	if r.Failure != nil && r.Failure.Kind == host.RateLimit {
		r.Failure.Reset = cmp.Or(r.reset, resetTime(r.Failure.Detail, time.Now()))
	}
}
