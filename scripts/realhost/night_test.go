//go:build realhost

package realhost

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// TestFromNightToMorning follows the README: init, a run in a worktree and a sandbox, tell, diff and the pull
// request's text.
func TestFromNightToMorning(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"claude", "codex"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.write(filepath.Join(r.home, ".claude", "settings.json"), "{}")
			r.write("Makefile", "test:\n\t! grep -ls broken part*.txt\n")
			r.run("git", "add", "-A")
			r.run("git", "commit", "-qm", "Add a check")
			r.write("prd.json", plan("---"))
			r.run("ralph-loop", "init")

			told := make(gate)
			r.model.script(
				step{Shell: "touch part1.txt", Hold: told}, step{Text: "<done>US-001</done>"},
				step{Shell: "touch part2.txt"}, step{Text: "<done>US-002</done>"},
				step{Shell: "touch part3.txt"}, step{Text: "Fixes #7.\n\n<done>US-003</done>"})
			r.model.review(verdict(host, "pass"))
			night := r.start(r.command("ralph-loop", "run", "--prd", "--worktree", "--sandbox", "--host", host))
			r.awaitTurns(1)
			r.run("ralph-loop", "tell", "Use Postgres")
			told.release()
			if status := night.wait(); status != 0 {
				t.Fatalf("run exited %d:\n%s", status, night.output())
			}
			r.wantPass(5, 3, "US-003", "Use Postgres")
			view := r.wantStatus(loop.Complete, 3)
			r.wantIn(night.output(), "3 only pass the checks", "A reviewer passed", "with 3 commits", "gh pr create")
			// The plan was never committed, so the checkout's copy gets the marks, and nothing else changes there.
			if open := gjson.Get(r.read("prd.json"), "userStories.#(passes==false)#").Array(); r.exists("part1.txt") || len(open) > 0 {
				t.Errorf("the checkout has the work, or its plan is behind:\n%s", r.read("prd.json"))
			}
			diff := r.run("ralph-loop", "diff", "US-003")
			if !strings.Contains(diff, "part3.txt") || strings.Contains(diff, "part2.txt") {
				t.Errorf("the diff of US-003:\n%s", diff)
			}
			r.wantIn(r.run("ralph-loop", "report", "--pr"), r.run("git", "rev-parse", "--short=7", view.Branch)[:7])
		})
	}
}
