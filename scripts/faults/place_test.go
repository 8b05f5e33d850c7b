//go:build faults && linux

package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoHome(t *testing.T) {
	for name, cause := range map[string]string{"": "HOME", "relative": "HOME", os.DevNull: "not a directory"} {
		t.Run("HOME="+name, func(t *testing.T) {
			p := newProject(t)
			p.home = name
			if a := p.stop("Hello."); a != (answer{}) {
				t.Fatalf("with no loop, the hook said %+v", a)
			}
			p.refused(p.try(startArgs(owner)...), cause)
			p.refused(p.try("install", "--host", "claude"), cause)
			p.write(statePath, sixFields)
			p.continuesTo(2)
			p.continuesTo(3)
			p.released(p.stop(promise), "complete")
			p.stands("complete", 3)
			p.sameFiles(p.dir, nil)
		})
	}
	t.Run("lost in mid-loop", func(t *testing.T) {
		p := newProject(t)
		p.start("--verify", "false")
		home := p.home
		p.home = ""
		p.released(p.stop(promise), "pinned terms are lost")
		p.stands("paused", 0)
		p.home = home
		p.continuesTo(2)
	})
}

// finishesWithChecks wants a false promise refused, and a true one accepted.
func (p *project) finishesWithChecks(passes int, verdict string) {
	p.t.Helper()
	if a := p.stop(promise); !a.continues() || strings.Contains(a.SystemMessage, "could not") {
		p.t.Fatalf("want the promise refused and the tree saved, got %+v", a)
	}
	p.write("descaled", "yes")
	p.released(p.stop(promise), "complete")
	if got := p.stands("complete", passes+2).Verdict; got != verdict {
		p.t.Fatalf("the verdict is %s, want %s", got, verdict)
	}
}

const isDescaled = "test -f descaled"

func TestNoGit(t *testing.T) {
	p := newProject(t)
	p.commit("README", "A kettle.")
	p.path = t.TempDir()
	p.refused(p.try(startArgs(owner, "--verify", isDescaled, "--rollback")...), "needs git")
	p.start("--verify", isDescaled)
	p.finishesWithChecks(0, "checks_pass")
	p.refused(p.try("rollback"), "need git")
	p.write(statePath, strings.Replace(sixFields, `"sessionId": ""`, `"sessionId": "next"`, 1))
	if a := p.answer(launch(p.hook("next", "Still at work."))()); !a.continues() {
		t.Fatalf("a hand-written loop did not start: %+v", a)
	}
}

func TestARepositoryWithNoCommit(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.write("README", "A kettle.")
	p.start("--verify", isDescaled)
	p.finishesWithChecks(0, "verified")
	p.run("rollback", "0")
	p.sameFiles(p.dir, map[string]string{"README": "A kettle."})
	if status := p.git("status", "--porcelain"); status != "?? README\n" {
		t.Fatalf("git says:\n%s", status)
	}
}

func TestARepositoryInMidRebase(t *testing.T) {
	p := newProject(t)
	p.commit("README", "A kettle.\n")
	p.git("switch", "-q", "-c", "teapot")
	p.commit("README", "A teapot.\n")
	p.git("switch", "-q", "main")
	p.commit("README", "An urn.\n")
	if p.tryGit("rebase", "teapot").exit == 0 {
		t.Fatal("the rebase met no conflict")
	}
	conflict, unmerged := p.read("README"), p.git("ls-files", "--unmerged")
	p.start("--verify", isDescaled)
	p.finishesWithChecks(0, "verified")
	p.refused(p.try("rollback", "0"), "rebase is under way")

	p.write("score", "5")
	p.start("--score", "cat score", "--rollback")
	p.write("score", "1")
	p.released(p.stop("Still at work."), "rebase is under way")
	p.stands("paused", 1)
	if p.read("README") != conflict || p.git("ls-files", "--unmerged") != unmerged {
		t.Fatal("the conflict was touched")
	}
	p.git("rebase", "--abort")
}

func TestAMovedProject(t *testing.T) {
	t.Run("pauses until it is resumed, with its terms", func(t *testing.T) {
		p := newProject(t)
		p.commit("README", "A kettle.")
		p.start("--verify", isDescaled)
		p.continuesTo(2)
		old := p.dir
		p.dir += "-moved"
		must(t, os.Rename(old, p.dir))
		p.released(p.stop(promise), "--resume")
		p.stands("paused", 1)
		if shown := p.run("resume"); !strings.Contains(shown, isDescaled) {
			t.Fatalf("resume does not show the check:\n%s", shown)
		}
		p.finishesWithChecks(1, "verified")
		p.run("rollback", "0")
		p.sameFiles(p.dir, map[string]string{"README": "A kettle."})
	})
	t.Run("goes on if it was written by hand", func(t *testing.T) {
		p := newProject(t)
		p.write(statePath, sixFields)
		p.continuesTo(2)
		must(t, os.Rename(p.dir, p.dir+"-moved"))
		p.dir += "-moved"
		p.continuesTo(3)
		p.stands("running", 2)
	})
	t.Run("is the same through a link", func(t *testing.T) {
		p := newProject(t)
		p.start("--verify", isDescaled)
		must(t, os.Symlink(p.dir, p.dir+"-link"))
		p.dir += "-link"
		p.finishesWithChecks(0, "checks_pass")
	})
}

func TestAwkwardPaths(t *testing.T) {
	for _, name := range []string{"my  project (old)", "чайник 水壶 إبريق 🫖", "cafe\u0301", `it's "$HOME" & [a]*%s\`} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.dir, p.home = filepath.Join(p.dir, name), filepath.Join(p.home, name)
			p.write(name+".md", "Polish it.")
			p.commit(name+"/"+name, "old")
			before := filesIn(t, p.dir)
			p.write(p.home+"/.gemini/settings.json", "{}")
			p.run("install", "--host", "gemini")
			p.run("doctor", "--host", "gemini")

			p.start("--verify", isDescaled, "--file", name+".md")
			p.write(name+"/"+name, "new")
			if a := p.continuesTo(2); !strings.Contains(a.Reason, "Polish it.") {
				t.Fatalf("the task file is not in the prompt: %+v", a)
			}
			p.finishesWithChecks(1, "verified")
			p.run("rollback", "0")
			p.sameFiles(p.dir, before)
		})
	}
}

// TestPlantedNames puts something else at each name that a loop uses. The loop may go on, or release
// the agent and say why. It may not hang, or touch what a link points at.
func TestPlantedNames(t *testing.T) {
	t.Parallel()
	const secret = `{"active": true, "prompt": "not yours"}` + "\n"
	plants := map[string]func(p *project, path, outside string) error{
		"link to a file":    func(_ *project, path, outside string) error { return os.Symlink(outside+"/state.json", path) },
		"link to a folder":  func(_ *project, path, outside string) error { return os.Symlink(outside, path) },
		"dangling link":     func(_ *project, path, outside string) error { return os.Symlink(outside+"/new", path) },
		"link to a sibling": func(p *project, path, _ string) error { return linkRelative(p.at(".loophaus/config.json"), path) },
		"FIFO":              func(_ *project, path, _ string) error { return exec.Command("mkfifo", path).Run() },
	}
	names := []string{
		"", ".gitignore", "state.json", "ralph.tmp", "ralph.lock", "ralph-pass.lock", "ralph-run.lock", "ralph", "ralph/started", "ralph/ID",
		"ralph/ID/journal.jsonl", "ralph/ID/pass-1-check-1.log", "ralph/ID/task.md", "ralph/ID/state.json", "ralph/ID/state.json.tmp",
		".state.json.ralph0.tmp", "criteria",
	}
	for kind, plant := range plants {
		for i, name := range names {
			if testing.Short() && (i+len(kind)+int(*seed%2))%2 == 0 {
				continue
			}
			t.Run(kind+" at .loophaus/"+name, func(t *testing.T) {
				p, outside := newProject(t), t.TempDir()
				p.write(outside+"/state.json", secret)
				p.write("TASK.md", strings.Repeat("A task too long to send. ", 4000))
				p.start("--verify", "echo not yet; false", "--file", "TASK.md")
				p.write(".loophaus/config.json", secret)
				// A running loop does not look again at links that stay inside .loophaus.
				if kind == "link to a sibling" {
					p.run("pause")
				}
				path := filepath.Join(p.dir, ".loophaus", strings.Replace(name, "ID", p.status().ID, 1))
				must(t, os.RemoveAll(path))
				must(t, os.MkdirAll(filepath.Dir(path), 0o755))
				must(t, plant(p, path, outside))

				p.try("resume")
				p.tryEverything()
				p.sameFiles(outside, map[string]string{"state.json": secret})
				if name != "" && p.read(".loophaus/config.json") != secret {
					t.Fatal("a file of the user's in .loophaus was written through the link")
				}
			})
		}
	}
}

func TestALinkPlantedForAShardsBundle(t *testing.T) {
	for _, name := range []string{"ralph-shards", "ralph-shards/shard-1-of-1.bundle.tmp"} {
		p, outside := newProject(t), t.TempDir()
		p.commit("TODO.md", "- [ ] K-1: Descale\n")
		p.write(".loophaus/.gitignore", "*\n")
		target := map[bool]string{true: outside, false: outside + "/new"}[name == "ralph-shards"]
		must(t, os.MkdirAll(filepath.Dir(p.at(".loophaus/"+name)), 0o755))
		must(t, os.Symlink(target, p.at(".loophaus/"+name)))
		p.run("run", "--queue", "TODO.md", "--shard", "1/1", "--agent-cmd", "echo yes > descaled; echo '<done>K-1</done>'")
		p.sameFiles(outside, nil)
		p.git("bundle", "verify", ".loophaus/ralph-shards/shard-1-of-1.bundle")
	}
}

func linkRelative(target, path string) error {
	relative, err := filepath.Rel(filepath.Dir(path), target)
	if err != nil {
		return err
	}
	return os.Symlink(relative, path)
}

// tryEverything runs each command that touches .loophaus, and wants from each a result or a cause.
func (p *project) tryEverything() {
	p.t.Helper()
	stopped := p.stop(promise)
	if !stopped.continues() {
		p.released(stopped, "ralph-loop: ")
	}
	for _, args := range [][]string{
		{"status"}, {"log"}, {"report"}, {"pause"}, {"resume"}, {"cancel"}, startArgs(owner, "--replace"), {"report", "--list"},
		{"run", "Descale the kettle", "--replace", "--max-iterations=1", "--agent-cmd", "echo At work."},
	} {
		r := p.try(args...)
		if r.exit < 0 || r.exit == 2 || strings.Contains(r.stdout+r.stderr, "not yours") || r.exit == 1 && r.stderr == "" {
			p.t.Fatalf("%s: %v", args[0], r)
		}
		// Only a state file that cannot be read may stand in a cancel's way.
		if args[0] == "cancel" && !strings.Contains(p.try("status", "--json").stdout, `"status":"cancelled"`) && p.try("status").exit == 0 {
			p.t.Fatalf("the loop was not cancelled: %v", r)
		}
	}
	if info, err := os.Lstat(p.at(".loophaus")); err == nil && info.IsDir() {
		_ = os.Remove(p.at(statePath))
		p.write(statePath, sixFields)
		p.answer(launch(p.hook("next", "Still at work."))())
	}
}
