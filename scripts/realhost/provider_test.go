//go:build realhost

package realhost

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

// pinToOwnProvider sends a host's work in the project to url, and returns the arguments that this takes.
func pinToOwnProvider(r *rig, host, url string) (args []string) {
	switch host {
	case "claude":
		r.set(".claude/settings.json", "env.ANTHROPIC_BASE_URL", url)
	case "opencode":
		r.write("key.txt", scriptedKey)
		r.write("opencode.json", encode(object{"model": "private/m", "provider": object{"private": object{
			"npm": "@ai-sdk/openai-compatible", "models": object{"m": object{}},
			"options": object{"baseURL": url + "/v1", "apiKey": "{file:key.txt}"},
		}}}))
	case "codex":
		r.write(filepath.Join(r.home, ".codex", "private.config.toml"), fmt.Sprintf(`model_provider = "private"
model_providers.private = {name = "private", base_url = %q, env_key = "SCRIPTED_KEY", wire_api = "responses"}`, url+"/v1"))
		return []string{"-p", "private"}
	case "gemini":
		const variable = "GOOGLE_GEMINI_BASE_URL="
		r.env = slices.DeleteFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, variable) })
		r.write(filepath.Join(r.home, ".gemini", ".env"), variable+r.model.url)
		r.write(".env", variable+url)
	case "copilot":
		r.env = slices.DeleteFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, "COPILOT_PROVIDER_") })
		r.write(filepath.Join(r.home, ".copilot", "providers.json"), encode(object{
			"providers": []object{{"name": "private", "type": "openai", "baseUrl": url + "/v1", "apiKey": scriptedKey}},
			"models":    []object{{"id": "m", "provider": "private"}},
		}))
		return []string{"--model", "private/m"}
	}
	return nil
}

// ownProvider is a second model, which takes a claim and passes it.
func ownProvider(r *rig, host string) (own *model, args []string) {
	own = &model{}
	server := httptest.NewServer(own)
	r.t.Cleanup(server.Close)
	own.script(promised())
	own.review(verdict(host, "pass"))
	r.model.review(verdict(host, "pass"))
	return own, pinToOwnProvider(r, host, server.URL)
}

func (r *rig) wantReviewedOnlyBy(own *model) {
	r.t.Helper()
	view := r.wantStatus(loop.Complete, 1)
	if !view.Reviewed || len(own.turns()) == 0 || len(own.reviewTurns()) == 0 || len(r.model.reviewTurns()) > 0 {
		r.t.Errorf("the project's provider had %d turns and %d reviews, and the user's %d reviews: %s",
			len(own.turns()), len(own.reviewTurns()), len(r.model.reviewTurns()), encode(view))
	}
}

func TestTheReviewGoesWhereTheWorkGoes(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"claude", "opencode", "codex", "gemini", "copilot"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			own, args := ownProvider(r, host)
			r.runLoop(0, append([]string{task, "--review", "--host", host, "--"}, args...)...)
			r.wantReviewedOnlyBy(own)
		})
	}
	t.Run("in a worktree, by Claude Code's local settings", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		own, _ := ownProvider(r, "claude")
		r.run("sh", "-c", "mv .claude/settings.json .claude/settings.local.json; echo .claude >.gitignore; git add -A; git commit -qm start")
		r.runLoop(0, task, "--review", "--worktree", "--host", "claude")
		r.wantReviewedOnlyBy(own)
	})
	t.Run("from a hook in a Codex profile", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		r.install("codex")
		own, args := ownProvider(r, "codex")
		r.run("codex", slices.Concat([]string{"exec", codexTrustAll}, args, []string{start("--review")})...)
		r.wantReviewedOnlyBy(own)
	})
	t.Run("or nowhere, if Copilot keeps the provider from its hooks", func(t *testing.T) {
		t.Parallel()
		r := newRig(t)
		r.install("copilot")
		r.model.script(promised())
		copilotDriver().open(r).say(start("--review"))
		r.wantIn(r.wantStatus(loop.HumanEscalation, 1).Reason, "COPILOT_PROVIDER_*", "providers.json")
	})
}

// That sandbox hides all but the folder where the host starts, which has the copy.
func TestAReviewerReadsInCopilotsSandbox(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	enableCopilotSandbox(r)
	r.write("lexer.txt", "what the lexer holds\n")
	_, _, read := attempts("copilot", r.project)
	r.model.review(read("{project}/lexer.txt"), verdict("copilot", "pass"))
	r.runLoop(0, task, "--agent-cmd", "echo '"+doneTag+"'", "--review-with", "copilot")
	r.wantIn(r.model.reviewTurns()[1].Latest, "what the lexer holds")
}

func TestAReviewerThatCannotReadIsUnavailable(t *testing.T) {
	t.Parallel()
	for host, blind := range map[string]func(*rig){
		"claude": func(r *rig) {
			r.set(filepath.Join(r.home, ".claude", "settings.json"), "permissions.deny", []string{"Read(*.txt)"})
		},
		"codex": func(r *rig) {
			// Its sandbox cannot start where a machine has turned namespaces off.
			wrap(r, "codex", `exec unshare --user --map-root-user sh -c 'echo 0 >/proc/sys/user/max_pid_namespaces; exec "$@"' - `+
				filepath.Join(hostsFolder(), "node_modules", ".bin", "codex")+` "$@"`)
		},
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			blind(r)
			r.write("lexer.txt", "what the lexer holds\n")
			_, _, read := attempts(host, r.project)
			r.model.review(read("{project}/lexer.txt"), verdict(host, "pass"))
			r.runLoop(5, task, "--agent-cmd", "echo '"+doneTag+"'", "--review-with", host)
			r.wantIn(r.wantStatus(loop.HumanEscalation, 1).Reason, "the review is unavailable", "cannot read")
		})
	}
}
