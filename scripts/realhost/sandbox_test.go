//go:build realhost

package realhost

import (
	"path/filepath"
	"testing"

	"ralph-loop/internal/loop"
)

// TestSandbox has an agent write all around it, in a worktree and after a resume. The hosts let it write to /tmp, so
// the rig is elsewhere.
func TestSandbox(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"claude", "codex"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRigIn(t, "/var/tmp")
			r.write(filepath.Join(r.home, ".claude", "settings.json"), "{}")
			r.write("try.sh", `git status --short && git log -1 && touch "pass$1" ~/.cache/"built$1"
				touch ~/outside "$RALPH_LOOP_RUN/../outside" `+r.path("outside"))
			r.run("git", "add", "-A")
			r.run("git", "commit", "-qm", "Add a script")

			r.model.script(step{Shell: "sh try.sh 1"}, step{Text: "Half."}, step{Shell: "sh try.sh 2"}, promised())
			shown := r.runLoop(3, task, "--worktree", "--branch", "lid", "--sandbox", "--host", host,
				"--verify", "test -f pass2", "--max-iterations", "1")
			r.wantIn(shown, "Sandbox:")
			r.runLoop(0, "--resume", "--max-iterations", "2")
			r.wantStatus(loop.Complete, 2)

			if files := r.run("git", "ls-tree", "-r", "--name-only", "lid"); files != "pass1\npass2\ntry.sh\n" {
				t.Errorf("the branch has:\n%s", files)
			}
			if !r.exists(filepath.Join(r.home, ".cache", "built1")) || !r.exists(filepath.Join(r.home, ".cache", "built2")) {
				t.Error("the cache was not written")
			}
			if outside := r.run("find", filepath.Dir(r.project), "-name", "outside"); outside != "" {
				t.Errorf("the agent wrote:\n%s", outside)
			}
		})
	}
}
