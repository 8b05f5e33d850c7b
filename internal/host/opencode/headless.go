package opencode

import (
	"cmp"
	_ "embed" // for go:embed
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"github.com/tidwall/sjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

//go:embed run.js
var runPlugin string

// guard adds our plugin to the configuration that the environment carries.
func (f *Fork) guard(g *host.Guard) error {
	path, err := g.Write("ralph-loop-run.js", f.script(runPlugin))
	if err != nil {
		return err
	}
	path = strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(filepath.ToSlash(path))
	config, err := f.configWith(map[string]any{"plugin.-1": "file:///" + strings.TrimPrefix(path, "/")})
	g.Env = append([]string{config}, f.RunEnv...)
	if flag := g.Flag("--pure", "--attach"); flag != "" {
		g.Gap = f.Title + " does not load our plugin with " + flag
	}
	return err
}

// configWith returns the variable that carries configuration, with more values set in it by their paths.
func (f *Fork) configWith(values map[string]any) (entry string, err error) {
	variable := f.Prefix + "_CONFIG_CONTENT"
	config := string(jsonc.ToJSON([]byte(cmp.Or(os.Getenv(variable), "{}"))))
	if !gjson.Valid(config) {
		return "", text.Error(variable+" is not JSON", "Correct it, or unset it")
	}
	for path, value := range values {
		if config, err = sjson.Set(config, path, value); err != nil {
			return "", err
		}
	}
	return variable + "=" + config, nil
}

// script has one of our plugins call the hook under the fork's name.
func (f *Fork) script(source string) string {
	return strings.NewReplacer(`"opencode"`, `"`+f.Name+`"`, "--host opencode", "--host "+f.Name).Replace(source)
}

func arguments(request host.Request, given []string) []string {
	return slices.Concat([]string{"run", "--format", "json"}, request.Resume("--session"), given)
}

func prompt(request host.Request) string { return request.Prompt }

func newReader(report *host.Report) host.Reader { return &reader{Report: report} }

type reader struct {
	*host.Report
	// plugin means that our plugin reports the tool calls, as they start.
	plugin bool
}

func (r *reader) Event(event gjson.Result) {
	if id := event.Get("sessionID").Str; id != "" {
		r.Began, r.Conversation.ID = true, id
	}
	part := event.Get("part")
	switch event.Get("type").Str {
	case "step_start":
		r.Retry, r.Ended, r.Message = nil, false, ""
	case "text":
		// Text can be reported after the start of the call that followed it.
		tool := r.Tool
		r.SayAloud(part.Get("text").Str)
		r.Tool = tool
	case "tool_use":
		call := host.NewToolCall("", part.Get("tool").Str, part.Get("state.input"))
		if !r.plugin {
			r.Call(call.Name, call.Detail)
		}
		r.Returned(call, part.Get("state.error").Str)
		if call.Name == "bash" && part.Get("state.status").Str == "completed" {
			r.RanShell(call.Detail)
		}
		if strings.HasPrefix(part.Get("state.error").Str, "The user rejected permission") {
			r.Deny(call.Name, "--auto")
		}
	case "step_finish":
		r.count(part)
		r.Ended = true
		if part.Get("reason").Str == "tool-calls" {
			r.Message = ""
		}
	case "error":
		r.Retry, r.Failure = nil, readFailure(event.Get("error"))
	case "ralph_tool":
		r.plugin = true
		r.Call(event.Get("tool").Str, host.ToolDetail(event.Get("input")))
	case "ralph_model":
		r.Model = event.Get("model").Str
	case "ralph_subagent_step":
		r.Retry = nil
		r.count(part)
	case "ralph_retry":
		r.retrying(event.Get("message").Str)
		r.Retry.Reset = time.UnixMilli(event.Get("next").Int())
	}
}

func (r *reader) count(step gjson.Result) {
	r.Usage.Tokens += host.Sum(step.Get("tokens"), "input", "output", "reasoning", "cache.write")
	r.Usage.CacheReads += host.Sum(step, "tokens.cache.read")
	r.Usage.Cost += step.Get("cost").Float()
}

// Diagnostic reads the log, which alone shows the retries of a reviewer, since that loads no plugin. A request
// that is not tried again is logged too, and an error event follows it at once.
func (r *reader) Diagnostic(line string) {
	_, message, _ := strings.Cut(line, " error.error=")
	if r.Retry == nil && r.Failure == nil && strings.Contains(line, ` message="stream error" `) &&
		strings.Contains(line, " small=false ") {
		r.retrying(strings.Trim(message, `"`))
	}
}

// retrying takes the provider's message, which comes with no HTTP status.
func (r *reader) retrying(message string) {
	kind := host.Refusal
	switch {
	case isUnpaid(message):
		kind = host.Billing
	case host.ContainsAny(message, "limit", "too many requests", "quota"):
		kind = host.RateLimit
	}
	r.Began, r.Retry = true, host.NewFailure(kind, message)
}

// isUnpaid knows the errors of an empty account, which providers send with the statuses of other faults.
func isUnpaid(message string) bool {
	return host.ContainsAny(message, "insufficient_quota", "insufficient balance", "credit balance") ||
		host.ContainsAny(message, "exceeded your current quota") && !host.ContainsAny(message, "retry in")
}

func readFailure(problem gjson.Result) *host.Failure {
	data, name := problem.Get("data"), problem.Get("name").Str
	kind := host.KindOfStatus(int(data.Get("statusCode").Int()))
	switch {
	case name == "ProviderAuthError":
		kind = host.Login
	case isUnpaid(data.Get("responseBody").Str):
		kind = host.Billing
	case kind == host.Crash && data.Get("isRetryable").Bool():
		kind = host.Outage
	}
	f := host.NewFailure(kind, cmp.Or(data.Get("message").Str, name))
	f.Reset = host.FromNow(data.Get("responseHeaders.retry-after").Float())
	return f
}

func (r *reader) Exited(status int) { r.Ended = r.Ended && status == 0 }
