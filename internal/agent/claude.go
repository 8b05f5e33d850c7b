package agent

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

type claude struct{}

// guard loads a plugin for the session. --settings would displace one that the user passes.
func (claude) guard(a *Agent, _ []string) (guard, error) {
	self, err := os.Executable()
	if err != nil {
		return guard{}, err
	}
	// An older Claude Code drops "args", and would hand a path to the shell as a command line.
	command := `"\"$RALPH_LOOP_BIN\" hook --host claude"`
	if runtime.GOOS == "windows" {
		command = string(gjson.AppendJSONString(nil, self)) + `,"args":["hook","--host","claude"]`
	}
	hooks := `{"hooks":{"PreToolUse":[{"matcher":"Bash|PowerShell|Monitor","hooks":[{"type":"command","command":` + command + `}]}]}}`
	if _, err := a.write("hooks/hooks.json", []byte(hooks)); err != nil {
		return guard{}, err
	}
	_, err = a.write(".claude-plugin/plugin.json", []byte(`{"name":"ralph-loop-run"}`))
	g := guard{args: []string{"--plugin-dir", a.scratch}, env: []string{"RALPH_LOOP_BIN=" + self}}
	if flag := a.given("--bare", "--safe-mode"); flag != "" {
		g.gap = "Claude Code runs no hooks with " + flag
	}
	return g, err
}

func (claude) arguments(pass Pass, given []string) []string {
	// Only the partial messages carry a request's real count of output tokens.
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"}
	if id := pass.Conversation.ID; id != "" {
		args = append(args, "--resume", id)
	} else if pass.CostLeft > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(pass.CostLeft, 'f', -1, 64))
	}
	return append(args, given...)
}

func (claude) reader(t *tally) reader {
	return &claudeReader{tally: t, requests: map[string]claudeRequest{}, hooked: map[string]bool{}}
}

type claudeReader struct {
	*tally
	// requests holds the usage of recent messages, which is repeated and corrected line by line.
	requests map[string]claudeRequest
	order    []string
	// totals is the sum of the results so far. Background work makes more than one.
	totals loop.Usage
	reset  time.Time
	// hooked holds the calls that a hook refused, which no flag would allow.
	hooked map[string]bool
}

func (c *claudeReader) event(event gjson.Result) {
	switch event.Get("type").Str {
	case "system":
		c.system(event)
	case "stream_event":
		if event.Get("event.type").Str == "message_delta" {
			c.count(event.Get("api_message_id").Str, event.Get("event.usage"))
		}
		c.retry = nil
	case "assistant":
		c.assistant(event)
	case "user":
		c.tool = ""
		for _, block := range event.Get("message.content").Array() {
			if text := block.Get("content").Raw; block.Get("is_error").Bool() && (strings.Contains(text, "PreToolUse") || strings.Contains(text, "ralph-loop:")) {
				c.hooked[block.Get("tool_use_id").Str] = true
			}
		}
	case "rate_limit_event":
		if at := event.Get("rate_limit_info.resetsAt").Int(); at > 0 && event.Get("rate_limit_info.status").Str == "rejected" {
			c.reset = time.Unix(at, 0)
		}
	case "result":
		c.result(event)
	}
}

func (c *claudeReader) system(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "init":
		c.began, c.Conversation.ID = true, event.Get("session_id").Str
	case "api_retry":
		status := cmp.Or(int(event.Get("error_status").Int()), 503)
		if retry := failure(kindOf(status), ""); retry.Temporary() {
			c.retry, retry.Reset = retry, after(event.Get("retry_delay_ms").Float()/1000)
		}
	case "permission_denied":
		c.denied(event)
	}
}

func (c *claudeReader) denied(call gjson.Result) {
	c.deny(call.Get("tool_name").Str, "")
	c.Grant = `--allowedTools "` + strings.Join(c.Denied, ",") + `"`
}

func (c *claudeReader) assistant(event gjson.Result) {
	main := event.Get("parent_tool_use_id").Str == ""
	if code := event.Get("error").Str; code != "" {
		if main {
			c.Failure = failure(claudeKind(code, int(event.Get("api_error_status").Int())), event.Get("message.content.0.text").Str)
		}
		return
	}
	c.count(event.Get("message.id").Str, event.Get("message.usage"))
	for _, block := range event.Get("message.content").Array() {
		switch block.Get("type").Str {
		case "text":
			if main {
				c.say(block.Get("text").Str)
			}
		case "tool_use":
			message := c.Message
			c.call(block.Get("name").Str, toolDetail(block.Get("input")))
			if !main {
				c.Message = message
			}
		}
	}
}

func claudeKind(code string, status int) Kind {
	switch code {
	case "rate_limit":
		return RateLimit
	case "server_error", "overloaded":
		return Outage
	case "authentication_failed":
		return Login
	case "billing_error":
		return Billing
	}
	return kindOf(status)
}

// count adds what a message's usage has grown by.
func (c *claudeReader) count(id string, usage gjson.Result) {
	const remembered = 256
	before, seen := c.requests[id]
	if !seen {
		if c.order = append(c.order, id); len(c.order) > remembered {
			delete(c.requests, c.order[0])
			c.order = c.order[1:]
		}
	}
	now := claudeRequest{
		input:      max(before.input, usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()),
		output:     max(before.output, usage.Get("output_tokens").Int()),
		cacheReads: max(before.cacheReads, usage.Get("cache_read_input_tokens").Int()),
	}
	c.requests[id] = now
	c.Usage.Tokens += now.input + now.output - before.input - before.output
	c.Usage.CacheReads += now.cacheReads - before.cacheReads
}

type claudeRequest struct{ input, output, cacheReads int64 }

// total takes a result's usage, from the fullest account that it has.
func (c *claudeReader) total(event gjson.Result) {
	// modelUsage counts from the start of a resumed conversation. Versions before this field did not.
	models := event.Get("model_usage_since_last_result")
	byResult := models.Exists()
	if !byResult {
		models, c.totals = event.Get("modelUsage"), loop.Usage{}
	}
	models.ForEach(func(_, model gjson.Result) bool {
		c.totals = c.totals.Plus(loop.Usage{
			Tokens:     model.Get("inputTokens").Int() + model.Get("outputTokens").Int() + model.Get("cacheCreationInputTokens").Int(),
			CacheReads: model.Get("cacheReadInputTokens").Int(),
			Cost:       model.Get("costUSD").Float(),
		})
		return true
	})
	if !byResult {
		usage := event.Get("usage")
		c.totals.Cost = cmp.Or(c.totals.Cost, event.Get("total_cost_usd").Float())
		c.totals.Tokens = cmp.Or(c.totals.Tokens, usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()+usage.Get("output_tokens").Int())
		c.totals.CacheReads = cmp.Or(c.totals.CacheReads, usage.Get("cache_read_input_tokens").Int())
	}
	c.spent(loop.Usage{Tokens: max(c.totals.Tokens, c.Usage.Tokens), CacheReads: max(c.totals.CacheReads, c.Usage.CacheReads), Cost: c.totals.Cost})
}

func (c *claudeReader) result(event gjson.Result) {
	c.total(event)
	for _, call := range event.Get("permission_denials").Array() {
		if !c.hooked[call.Get("tool_use_id").Str] {
			c.denied(call)
		}
	}
	c.ended, c.tool, c.retry = true, "", nil
	switch subtype := event.Get("subtype").Str; {
	case subtype == "error_max_budget_usd" || subtype == "error_max_turns":
		// The pass used what it was allowed.
	case !event.Get("is_error").Bool() && !strings.HasPrefix(subtype, "error"):
		c.say(event.Get("result").Str)
		c.Conversation.ID = cmp.Or(c.Conversation.ID, event.Get("session_id").Str)
	case c.Failure == nil:
		text := cmp.Or(event.Get("result").Str, event.Get("errors.0").Str, subtype)
		status := cmp.Or(int(event.Get("api_error_status").Int()), claudeStatus(text))
		c.Failure = failure(claudeKind(event.Get("error").Str, status), text)
		if at, err := strconv.ParseInt(strings.TrimPrefix(text, claudeLimit+"|"), 10, 64); err == nil {
			c.reset = time.Unix(at, 0)
		}
	}
}

const claudeLimit = "Claude AI usage limit reached"

// claudeStatus is the HTTP status behind an error result that gives none. Such a result starts with the host's own words.
func claudeStatus(text string) int {
	switch starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }; {
	case starts(claudeLimit), starts("You've hit your limit"):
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
	return 0
}

func (*claudeReader) diagnostic(string) {}

func (c *claudeReader) exited(int) {
	if c.Failure != nil && c.Failure.Kind == RateLimit {
		c.Failure.Reset = c.reset
	}
}
