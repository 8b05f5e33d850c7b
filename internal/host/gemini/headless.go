package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/deny"
	"ralph-loop/internal/host"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

const (
	refusal = "ralph-loop: --deny refuses this call while the loop runs. " +
		"Name it in your reply, for the user to run once."
	// exitLogin is its status for missing credentials. After an API error it exits with the HTTP status.
	exitLogin = 41
)

// guard hands Gemini CLI a policy that only denies. A hook for one run would need a settings file that root owns.
func guard(g *host.Guard) error {
	if !g.Sandbox && g.Flag("--yolo", "-y", "--approval-mode", "--allowed-tools", "--policy") == "" {
		g.Notes = append(g.Notes, "Headless Gemini CLI has only the tools that its settings allow. "+
			"To let it edit, add: -- --approval-mode auto_edit")
	}
	if len(g.Deny) == 0 {
		return nil
	}
	if hasAdminPolicy(g.Root) {
		g.Gap = "Gemini CLI has an administrator's policy, which ours must not displace. " +
			"Use `ralph-loop install --host gemini`"
		return nil
	}
	var policy string
	for _, pattern := range spelledOut(g.Deny) {
		regex := string(gjson.AppendJSONString(nil, commandRegex(pattern)))
		policy += "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"deny\"\npriority = 999\n" +
			"commandRegex = " + regex + "\ndenyMessage = \"" + refusal + "\"\n"
	}
	path, err := g.Write("deny.toml", policy)
	g.Args = []string{"--admin-policy", path}
	return err
}

// spelledOut replaces "external" with its list, less what is lifted from it.
func spelledOut(patterns []string) []string {
	var all []string
	for _, pattern := range patterns {
		switch {
		case strings.EqualFold(pattern, "external"):
			lifted := func(p string) bool { return slices.Contains(patterns, "!"+p) }
			all = append(all, slices.DeleteFunc(deny.External(), lifted)...)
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
	for _, path := range settingsFiles("/", root) {
		if settings, _ := os.ReadFile(path); strings.Contains(string(settings), "adminPolicyPaths") {
			return true
		}
	}
	policies, _ := filepath.Glob(filepath.Join(systemDir("/"), "policies", "*.toml"))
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

// sandboxArgs relies on a setting, which no flag or variable stands for. A project's counts only where it is trusted,
// so that cannot turn it on.
func sandboxArgs(b host.Bounds) ([]string, error) {
	const key = "security.toolSandboxing"
	files := settingsFiles("/", b.Dir)
	for _, counted := range [][]string{files[2:3], files} {
		if on, path := host.ReadSettings(counted...).Get(key); on.Type != gjson.True {
			return nil, text.Error("Gemini CLI's sandbox is off, and only its settings can turn it on",
				"Set "+key+" to true in "+cmp.Or(path, files[2]))
		}
	}
	return []string{"--approval-mode", "yolo"}, nil
}

func arguments(request host.Request, given []string) []string {
	return slices.Concat([]string{"--output-format", "stream-json"}, request.Resume("--resume"), given)
}

// Gemini CLI also rewrites every mention once one names a file, so the task's are escaped too.
func prompt(request host.Request) string {
	return host.EscapeMentions(request.Prompt, nil, "@", `\@`, func(_, after string) bool {
		return host.StartsWord(after)
	})
}

func newReader(report *host.Report) host.Reader {
	return &reader{Report: report, text: host.Ends{Keep: host.ReplyEdge}}
}

type reader struct {
	*host.Report
	// text collects the chunks since the last tool call.
	text host.Ends
	// apiError is the message of a failed result.
	apiError string
}

func (r *reader) Event(event gjson.Result) {
	switch event.Get("type").Str {
	case "init":
		r.Began, r.Conversation.ID = true, event.Get("session_id").Str
	case "message":
		if event.Get("role").Str == "assistant" {
			r.Say("")
			r.Speak(event.Get("content").Str)
			_, _ = r.text.Write([]byte(event.Get("content").Str))
		}
	case "tool_use":
		call := host.NewToolCall(event.Get("tool_id").Str, event.Get("tool_name").Str, event.Get("parameters"))
		r.StartCall(call, true)
		r.text = host.Ends{Keep: host.ReplyEdge}
	case "tool_result":
		call := r.EndCall(event.Get("tool_id").Str, event.Get("error.message").Str)
		r.readRefusal(call, event.Get("error"))
		if call.Name == "run_shell_command" {
			r.ShellEnded(event.Get("output").Str)
		}
	case "result":
		r.Usage.CacheReads = event.Get("stats.cached").Int()
		r.Usage.Tokens = event.Get("stats.total_tokens").Int() - r.Usage.CacheReads
		r.Say(r.text.String())
		r.Ended = event.Get("status").Str == "success"
		if !r.Ended {
			r.apiError = cmp.Or(event.Get("error.message").Str, "the turn failed")
		}
	}
}

// readRefusal tells our own refusals from tools that the approval mode leaves out.
func (r *reader) readRefusal(call host.ToolCall, problem gjson.Result) {
	kind := problem.Get("type").Str
	switch {
	case strings.Contains(problem.Get("message").Str, refusal):
		r.Refused = host.Including(r.Refused, call.Detail)
	case kind != "tool_not_registered" && kind != "policy_violation":
	case shell.Among(call.Name, "run_shell_command web_fetch write_file replace"):
		r.Deny(call.Name, "")
	}
}

// Diagnostic notices retries and dropped rules, which Gemini CLI reports on standard error alone.
func (r *reader) Diagnostic(line string) {
	if strings.Contains(line, "Policy file error in deny.toml") {
		r.Unguarded = "it dropped a rule of our policy"
	}
	if strings.HasPrefix(line, "Attempt ") && strings.Contains(line, " Retrying ") {
		kind := host.Outage
		if host.NumberAfter(line, " with status ") == 429 || host.ContainsAny(line, "quota", "rate limit") {
			kind = host.RateLimit
		}
		r.Retry = host.NewFailure(kind, "")
	}
}

func (r *reader) Exited(status int) {
	if status == exitLogin {
		r.Failure = host.NewFailure(host.Login, r.apiError)
	}
	if r.apiError == "" || r.Failure != nil {
		return
	}
	kind := host.Crash
	for _, code := range []int{401, 402, 403, 408, 429, 500, 502, 503, 504, 529} {
		if status == code || status == code%256 {
			kind = host.KindOfStatus(code)
		}
	}
	switch {
	case noQuota().MatchString(r.apiError):
		kind = host.Billing
	case kind != host.Crash:
	case host.ContainsAny(r.apiError, "api key not valid", "api key expired"):
		kind = host.Login
	case host.ContainsAny(r.apiError, "quota"):
		kind = host.RateLimit
	case host.ContainsAny(r.apiError, "fetch failed"):
		kind = host.Outage
	}
	r.Failure = host.NewFailure(kind, r.apiError)
	if r.Failure.Temporary() {
		seconds := max(host.NumberAfter(r.apiError, "Suggested retry after "), host.WaitIn(r.apiError).Seconds())
		r.Failure.Reset = host.FromNow(seconds)
	}
}

// noQuota means that the account may not use the model, however long it waits.
var noQuota = text.Pattern(`limit: 0[.0]*($|[^.\d])`)
