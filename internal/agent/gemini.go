package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/deny"
	"ralph-loop/internal/loop"
)

type gemini struct{}

const (
	geminiRefusal = "ralph-loop: --deny refuses this call while the loop runs. Name it in your reply, for the user to run once."
	// geminiExitLogin is its status for missing credentials. After an API error it exits with the HTTP status.
	geminiExitLogin = 41
)

// guard hands Gemini CLI a policy that only denies. A hook for one run would need a settings file that root owns.
func (gemini) guard(a *Agent, patterns []string) (guard, error) {
	if a.given("--yolo", "-y", "--approval-mode", "--allowed-tools", "--policy") == "" {
		a.Notes = append(a.Notes, "Headless Gemini CLI has only the tools that its settings allow. To let it edit, add: -- --approval-mode auto_edit")
	}
	if len(patterns) == 0 {
		return guard{}, nil
	}
	if hasAdminPolicy(a.root) {
		return guard{gap: "Gemini CLI has an administrator's policy, which ours must not displace. Use `ralph-loop install --host gemini`"}, nil
	}
	var policy []byte
	for _, pattern := range spelledOut(patterns) {
		policy = append(policy, "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"deny\"\npriority = 999\ncommandRegex = "...)
		policy = append(gjson.AppendJSONString(policy, commandRegex(pattern)), "\ndenyMessage = \""+geminiRefusal+"\"\n"...)
	}
	path, err := a.write("deny.toml", policy)
	return guard{args: []string{"--admin-policy", path}}, err
}

// spelledOut replaces "external" with its list, less what is lifted from it.
func spelledOut(patterns []string) []string {
	var all []string
	for _, pattern := range patterns {
		switch {
		case strings.EqualFold(pattern, "external"):
			all = append(all, slices.DeleteFunc(deny.External(), func(p string) bool { return slices.Contains(patterns, "!"+p) })...)
		case pattern == "!git push":
			all = append(all, "git push --force*", "git push -f", "git push --delete", "git push -d")
		case !strings.HasPrefix(pattern, "!"):
			all = append(all, pattern)
		}
	}
	return all
}

// hasAdminPolicy reports whether --admin-policy would be ignored, or would replace a setting.
func hasAdminPolicy(root string) bool {
	system := "/etc/gemini-cli"
	switch runtime.GOOS {
	case "darwin":
		system = "/Library/Application Support/GeminiCli"
	case "windows":
		system = `C:\ProgramData\gemini-cli`
	}
	home, _ := os.UserHomeDir()
	for _, path := range []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json")),
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(system, "system-defaults.json")),
		filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"),
		filepath.Join(root, ".gemini", "settings.json"),
	} {
		if settings, _ := os.ReadFile(path); strings.Contains(string(settings), "adminPolicyPaths") {
			return true
		}
	}
	policies, _ := filepath.Glob(filepath.Join(system, "policies", "*.toml"))
	return len(policies) > 0
}

// commandRegex matches one command, as JSON text, that has the pattern's words in order, with options
// between them or none. It repeats no group, since Gemini CLI drops a rule that does.
func commandRegex(pattern string) string {
	const wrapper, folder = `(?:|sudo |npx |env |[A-Z_]+=[^ ]* )`, `(?:|[^ "]*/)`
	const options, anyWords = `(?: +| -[^"]* )`, `(?: | [^"]* )`
	var regex strings.Builder
	gap := wrapper + folder
	for i, word := range strings.Fields(pattern) {
		if i > 0 && (word[0] == '-' || word[0] == '*') {
			gap = anyWords
		}
		if i > 0 && word == "*" {
			continue
		}
		regex.WriteString(gap)
		gap = options
		for _, c := range word {
			if c == '*' {
				regex.WriteString(`[^ ]`)
			} else if strings.ContainsRune(`\.+?()|[]{}^$`, c) {
				regex.WriteByte('\\')
			}
			regex.WriteRune(c)
		}
	}
	return regex.String() + `[ "]`
}

func (gemini) arguments(pass Pass, given []string) []string {
	args := []string{"--output-format", "stream-json"}
	if id := pass.Conversation.ID; id != "" {
		args = append(args, "--resume", id)
	}
	return append(args, given...)
}

func (gemini) reader(t *tally) reader { return &geminiReader{tally: t, text: ends{keep: replyEdge}} }

type geminiReader struct {
	*tally
	// text collects the chunks since the last tool call.
	text ends
	// calls are the latest tool calls, since a result names only an id.
	calls []geminiCall
	// apiError is the message of a failed result.
	apiError string
}

type geminiCall struct{ id, name, detail string }

func (g *geminiReader) event(event gjson.Result) {
	switch event.Get("type").Str {
	case "init":
		g.began, g.Conversation.ID = true, event.Get("session_id").Str
	case "message":
		if event.Get("role").Str == "assistant" {
			g.say("")
			_, _ = g.text.Write([]byte(event.Get("content").Str))
		}
	case "tool_use":
		call := geminiCall{event.Get("tool_id").Str, event.Get("tool_name").Str, toolDetail(event.Get("parameters"))}
		g.call(call.name, call.detail)
		g.text, g.calls = ends{keep: replyEdge}, append(g.calls[max(len(g.calls)-mostListed, 0):], call)
	case "tool_result":
		g.tool = ""
		for _, call := range g.calls {
			if call.id == event.Get("tool_id").Str {
				g.judge(call, event.Get("error"))
			}
		}
	case "result":
		stats := event.Get("stats")
		cached := stats.Get("cached").Int()
		g.spent(loop.Usage{Tokens: stats.Get("total_tokens").Int() - cached, CacheReads: cached})
		g.say(g.text.String())
		if g.ended = event.Get("status").Str == "success"; !g.ended {
			g.apiError = cmp.Or(event.Get("error.message").Str, "the turn failed")
		}
	}
}

// judge tells our own refusals from tools that the approval mode leaves out.
func (g *geminiReader) judge(call geminiCall, problem gjson.Result) {
	kind := problem.Get("type").Str
	switch {
	case strings.Contains(problem.Get("message").Str, geminiRefusal):
		g.Refused = including(g.Refused, call.detail)
	case kind != "tool_not_registered" && kind != "policy_violation":
	case call.name == "run_shell_command" || call.name == "web_fetch":
		g.deny(call.name, "--approval-mode yolo")
	case call.name == "write_file" || call.name == "replace":
		g.deny(call.name, cmp.Or(g.Grant, "--approval-mode auto_edit"))
	}
}

// diagnostic notices retries and dropped rules, which Gemini CLI reports on standard error alone.
func (g *geminiReader) diagnostic(line string) {
	if strings.Contains(line, "Policy file error in deny.toml") {
		g.Unguarded = true
	}
	if strings.HasPrefix(line, "Attempt ") && strings.Contains(line, " Retrying ") {
		kind := Outage
		if numberAfter(line, " with status ") == 429 || mentions(line, "quota", "rate limit") {
			kind = RateLimit
		}
		g.retry = failure(kind, "")
	}
}

func (g *geminiReader) exited(status int) {
	if status == geminiExitLogin {
		g.Failure = failure(Login, g.apiError)
	}
	if g.apiError == "" || g.Failure != nil {
		return
	}
	kind := Crash
	for _, code := range []int{401, 402, 403, 408, 429, 500, 502, 503, 504, 529} {
		if status == code || status == code%256 {
			kind = kindOf(code)
		}
	}
	switch {
	case kind != Crash:
	case mentions(g.apiError, "api key not valid", "api key expired"):
		kind = Login
	case mentions(g.apiError, "quota"):
		kind = RateLimit
	case mentions(g.apiError, "fetch failed"):
		kind = Outage
	}
	g.Failure = failure(kind, g.apiError)
	g.Failure.Reset = after(numberAfter(g.apiError, "Suggested retry after "))
}
