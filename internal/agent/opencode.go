package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"github.com/tidwall/sjson"

	"ralph-loop/internal/loop"
)

type opencode struct{}

//go:embed opencode.js
var opencodePlugin string

// guard adds our plugin to the configuration that the environment carries.
func (opencode) guard(a *Agent, _ []string) (guard, error) {
	self, err := selfVariable()
	if err != nil {
		return guard{}, err
	}
	path, err := a.write("ralph-loop-run.js", []byte(opencodePlugin))
	if err != nil {
		return guard{}, err
	}
	const variable = "OPENCODE_CONFIG_CONTENT"
	config := jsonc.ToJSON([]byte(cmp.Or(os.Getenv(variable), "{}")))
	if !gjson.ValidBytes(config) {
		return guard{}, fmt.Errorf("%s is not JSON. Correct it, or unset it", variable)
	}
	url := "file:///" + strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(strings.TrimPrefix(filepath.ToSlash(path), "/"))
	config, err = sjson.SetBytes(config, "plugin.-1", url)
	g := guard{env: []string{self, variable + "=" + string(config)}}
	if flag := a.given("--pure", "--attach"); flag != "" {
		g.gap = "OpenCode does not load our plugin with " + flag
	}
	return g, err
}

func (opencode) arguments(pass Pass, given []string) []string {
	args := []string{"run", "--format", "json"}
	if id := pass.Conversation.ID; id != "" {
		args = append(args, "--session", id)
	}
	return append(args, given...)
}

func (opencode) reader(t *tally) reader { return &opencodeReader{tally: t} }

type opencodeReader struct {
	*tally
	// plugin means that our plugin reports the tool calls, as they start.
	plugin bool
}

func (o *opencodeReader) event(event gjson.Result) {
	if id := event.Get("sessionID").Str; id != "" {
		o.began, o.Conversation.ID = true, id
	}
	part := event.Get("part")
	switch event.Get("type").Str {
	case "step_start":
		o.retry, o.ended, o.Message = nil, false, ""
	case "text":
		// Text can be reported after the start of the call that followed it.
		tool := o.tool
		o.say(part.Get("text").Str)
		o.tool = tool
	case "tool_use":
		if !o.plugin {
			o.call(part.Get("tool").Str, toolDetail(part.Get("state.input")))
		}
		if o.tool = ""; strings.HasPrefix(part.Get("state.error").Str, "The user rejected permission") {
			o.deny(part.Get("tool").Str, "--auto")
		}
	case "step_finish":
		o.count(part)
		if o.ended = true; part.Get("reason").Str == "tool-calls" {
			o.Message = ""
		}
	case "error":
		o.Failure = opencodeFailure(event.Get("error"))
	case "ralph_tool":
		o.plugin = true
		o.call(event.Get("tool").Str, toolDetail(event.Get("input")))
	case "ralph_subagent_step":
		o.retry = nil
		o.count(part)
	case "ralph_retry":
		o.retrying(event)
	}
}

func (o *opencodeReader) count(step gjson.Result) {
	tokens := step.Get("tokens")
	o.Usage = o.Usage.Plus(loop.Usage{
		Tokens:     tokens.Get("input").Int() + tokens.Get("output").Int() + tokens.Get("reasoning").Int() + tokens.Get("cache.write").Int(),
		CacheReads: tokens.Get("cache.read").Int(),
		Cost:       step.Get("cost").Float(),
	})
}

// retrying reads a retry status, which has the provider's message and no HTTP status.
func (o *opencodeReader) retrying(status gjson.Result) {
	message, kind := status.Get("message").Str, Refusal
	switch {
	case isUnpaid(message):
		kind = Billing
	case mentions(message, "limit", "too many requests", "quota"):
		kind = RateLimit
	}
	o.began, o.retry = true, failure(kind, message)
	o.retry.Reset = time.UnixMilli(status.Get("next").Int())
}

// isUnpaid knows the errors of an empty account, which providers send with the statuses of other faults.
func isUnpaid(message string) bool {
	return mentions(message, "insufficient_quota", "insufficient balance", "credit balance") ||
		mentions(message, "exceeded your current quota") && !mentions(message, "retry in")
}

func opencodeFailure(problem gjson.Result) *Failure {
	data, name := problem.Get("data"), problem.Get("name").Str
	kind := kindOf(int(data.Get("statusCode").Int()))
	switch {
	case name == "ProviderAuthError":
		kind = Login
	case isUnpaid(data.Get("responseBody").Str):
		kind = Billing
	case kind == Crash && data.Get("isRetryable").Bool():
		kind = Outage
	}
	f := failure(kind, cmp.Or(data.Get("message").Str, name))
	f.Reset = after(data.Get("responseHeaders.retry-after").Float())
	return f
}

func (*opencodeReader) diagnostic(string) {}

func (o *opencodeReader) exited(status int) { o.ended = o.ended && status == 0 }
