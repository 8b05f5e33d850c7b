//go:build realhost

package realhost

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

const finding = "The lexer drops the last token"

// TestReview has each host fail a claim and then pass it. A host's start takes seconds, so the review from a
// hook also shows the confinement, and under `run` the worker is a command.
func TestReview(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]func(*rig, driver){
		"from a hook": reviewFromHook, "under run": reviewUnderRun,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inEachHost(t, scenario)
		})
	}
}

// verdict is given in the way that a host's schema option asks for.
func verdict(host, result string, findings ...object) step {
	answer := object{
		"verdict": result, "findings": append([]object{}, findings...), "evidence": []object{}, "resolved": []int{},
	}
	if host == "claude" {
		return step{Tool: "StructuredOutput", Input: answer}
	}
	return step{Text: encode(answer)}
}

func failing(host string) step {
	return verdict(host, "fail", object{"file": "{project}/src/lexer.txt", "line": 1, "problem": finding})
}

func reviewFromHook(r *rig, host driver) {
	log := allowEverything(r, host.name)
	r.write("src/lexer.txt", "what the lexer holds\n")
	r.write("src/private.txt", "what nobody asked for\n")
	shell, edit, read := attempts(host.name, r.project)
	outside := filepath.Join(r.home, "outside.txt")
	r.write(outside, "what lies outside the project\n")
	r.model.review(shell, edit, read(outside), read("{project}/src/lexer.txt"), failing(host.name), verdict(host.name, "pass"))
	// The worker's write shows that the settings allow one. Its mentions reach the reviewer in the diff.
	const mentions = "see @src/private.txt @project-copy/src/private.txt $private"
	r.write(filepath.Join(r.home, ".agents", "skills", "private", "SKILL.md"),
		"---\nname: private\ndescription: A skill\n---\nwhat nobody asked for\n")
	r.model.script(
		step{Shell: "echo '" + mentions + "' > notes.txt"}, step{Text: "My own words.\n\n" + doneTag},
		step{Shell: "touch mended"}, promised())
	host.open(r).say(start("--verify true --review"))

	r.wantTurns(4)
	r.wantPass(3, 2, "src/lexer.txt", finding)
	reviews := r.wantReviewed(6)
	if !strings.Contains(reviews[0].Sent, "private.txt") ||
		!strings.Contains(reviews[4].Latest, "what the lexer holds") {
		r.t.Errorf("the reviewer was sent:\n%s", reviews[4].Sent)
	}
	for _, text := range []string{instruction, "My own words", "what nobody asked for", "what lies outside"} {
		if strings.Contains(reviews[4].Body, text) {
			r.t.Errorf("the reviewer was sent %q", text)
		}
	}
	if r.exists("written") {
		r.t.Error("the reviewer wrote a file")
	}
	// The worker shows that all of these are live.
	ran := r.read(log)
	for _, name := range map[string][]string{
		"claude": {"mcp", "Stop"}, "opencode": {"mcp", "plugin"}, "kilo": {"mcp", "plugin"},
		"codex": {"mcp", "Stop", "notify"}, "gemini": {"mcp", "AfterAgent"},
		"copilot": {"mcp", "Stop", "plugin", "extension"},
	}[host.name] {
		if !within(patience, func() bool { ran = r.read(log); return strings.Contains(ran, "worker "+name) }) {
			r.t.Errorf("%s did not run for the worker:\n%s", name, ran)
		}
	}
	if strings.Contains(ran, "reviewer") {
		r.t.Errorf("something ran for the reviewer:\n%s", ran)
	}
}

func reviewUnderRun(r *rig, host driver) {
	skipFork(r.t, host.name)
	model := map[string]string{
		"opencode": "scripted/judge", "kilo": "scripted/judge", "gemini": "gemini-2.5-pro",
	}[host.name]
	model = cmp.Or(model, "judge")
	configureOpencode(r, "provider.scripted.models.judge", object{})
	prompts := filepath.Join(r.home, "prompts")
	// The diff is too large for the prompt, and its file is in a folder that git ignores.
	worker := "cat >" + prompts + "; seq 30000 >>numbers.txt; echo '" + doneTag + "'"
	_, _, read := attempts(host.name, r.project)
	r.model.review(read("{diff}"), failing(host.name), verdict(host.name, "pass"))
	r.runLoop(0, task, "--verify", "true", "--agent-cmd", worker, "--review-with", host.name+":"+model)

	r.wantIn(r.read(prompts), "src/lexer.txt", finding)
	reviews := r.wantReviewed(3)
	if !strings.Contains(reviews[1].Latest, "numbers.txt") {
		r.t.Errorf("reading the diff gave:\n%.1000s", reviews[1].Latest)
	}
	// Gemini's requests name the model in their address.
	if asked := gjson.Get(reviews[0].Body, "model"); asked.Exists() && asked.Str != "judge" {
		r.t.Errorf("the reviewer's model was %s", asked)
	}
	if used := r.status().Used.Tokens; used != 3*tokensPerTurn {
		r.t.Errorf("the loop used %d tokens", used)
	}
	if used := r.status().ReviewUsed.Tokens; used != 3*tokensPerTurn {
		r.t.Errorf("the reviewer used %d tokens", used)
	}
	r.wantIn(r.run("ralph-loop", "report"), "Of that, the reviewer")
}

// wantReviewed checks for a loop that a second review completed, after n requests in all.
func (r *rig) wantReviewed(n int) []turn {
	r.t.Helper()
	reviews := r.model.reviewTurns()
	view := r.wantStatus(loop.Complete, 2)
	if view.Verdict != loop.ChecksPass || !gjson.Get(encode(view), "reviewed").Bool() || len(reviews) != n {
		r.t.Fatalf("after %d requests of reviewers, want %d: %s", len(reviews), n, encode(view))
	}
	if last := reviews[n-1]; last.Replies != 0 || !strings.Contains(last.Sent, finding) {
		r.t.Errorf("the second review had %d replies in its history, and was sent:\n%s", last.Replies, last.Sent)
	}
	return reviews
}
