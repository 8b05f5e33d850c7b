package agent

import (
	"strings"
	"testing"

	"ralph-loop/internal/host"
)

func TestPromptsMentionOnlyWhatTheUserDid(t *testing.T) {
	const task = "Follow @PLAN.md with $lint"
	for _, c := range []struct{ host, output, want string }{
		{"claude", `see @.env, a@b.c and @ noon`, task + `: see \@.env, a@b.c and @ noon`},
		{"claude", `see。@"a b"`, task + `: see。\@"a b"`},
		{"gemini", `'@types/node' a@b @`, `Follow \@PLAN.md with $lint: '\@types/node' a\@b @`},
		{"codex", `$deploy in $HOME for $5`, task + `: $\deploy in $HOME for $5`},
		{"codex", `no mention`, task + `: no mention`},
		{"opencode", `@.env $deploy`, task + `: @.env $deploy`},
	} {
		prompt := task + ": " + c.output
		got, note, _ := strings.Cut(headlessOf(c.host).Prompt(host.Request{Prompt: prompt + "\n", Task: task}), "\n")
		if got != c.want || (note != "") != (got != prompt) {
			t.Errorf("%s is sent %q, then %q", c.host, got, note)
		}
	}
}
