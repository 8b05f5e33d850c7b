//go:build faults && linux

package faults

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// killer sends SIGKILL at random moments, until enough kills have met a process that was still running.
type killer struct {
	*rand.Rand
	wanted, landed int
	// span follows how long each kind of command takes, so that the moments cover all of it on any machine.
	span map[string]time.Duration
}

func newKiller(t *testing.T, short, full int) *killer {
	t.Parallel()
	k := &killer{Rand: random(t), wanted: sized(short, full), span: map[string]time.Duration{}}
	t.Cleanup(func() { t.Logf("%d kills", k.landed) })
	return k
}

func (k *killer) more() bool { return k.landed < k.wanted }

// kill runs a command, and reports whether it died before its end. The first of each kind is only timed.
func (k *killer) kill(p *project, kind string, cmd *exec.Cmd) bool {
	p.t.Helper()
	wait, began := launch(cmd), time.Now()
	if span := k.span[kind]; span > 0 {
		timer := time.AfterFunc(time.Duration(1.2*k.Float64()*float64(span)), func() { _ = cmd.Process.Kill() })
		defer timer.Stop()
	}
	r := wait()
	if r.exit == -1 {
		k.landed++
		k.span[kind] += k.span[kind] / 50
		return true
	}
	p.succeeded(r)
	k.span[kind] = time.Since(began)
	return false
}

// whole wants a loop that is running at one of two counts, with a state file and a journal that read.
func (p *project) whole(passes int, killed bool) int {
	p.t.Helper()
	if !json.Valid([]byte(p.read(statePath))) {
		p.t.Fatalf("the state file is torn:\n%s", p.read(statePath))
	}
	if !killed || p.status().Iteration != passes {
		passes++
	}
	p.stands("running", passes)
	return passes
}

func TestKillsInTheHook(t *testing.T) {
	k := newKiller(t, 80, 700)
	for k.more() {
		p, passes := newProject(t), 0
		if k.IntN(2) == 0 {
			p.start()
		} else {
			p.write(statePath, strings.Replace(sixFields, "{", `{"mine": [1, 2], `, 1))
		}
		mine := strings.Contains(p.read(statePath), `"mine"`)
		// Enough passes for the pin file to be compacted.
		for range sized(20, 150) {
			if !k.more() {
				break
			}
			passes = p.whole(passes, k.kill(p, "stop", p.hook(owner, "Still at work.")))
		}
		p.continuesTo(passes + 2)
		if mine != strings.Contains(p.read(statePath), `"mine": [1, 2]`) {
			t.Fatal("the user's key is lost")
		}
	}
}

func TestKillsInStartCancelAndResume(t *testing.T) {
	k := newKiller(t, 30, 300)
	for k.more() {
		p := newProject(t)
		step := func(old, next string, args ...string) {
			t.Helper()
			before := p.status()
			killed := k.kill(p, args[0], p.command(binary, args...))
			if now := p.status(); killed && now.Status == old && now.ID == before.ID && now.Iteration == before.Iteration {
				p.run(args...)
			}
			if args[0] == "start" {
				before.Iteration = 0
			}
			p.stands(next, before.Iteration)
		}
		step("none", "running", startArgs(owner)...)
		p.continuesTo(2)
		step("running", "paused", "pause")
		step("paused", "running", "resume")
		p.continuesTo(3)
		first := p.status().ID
		step("running", "running", startArgs(owner, "--replace")...)
		p.journalHas(first, 2)
		p.continuesTo(2)
		step("running", "cancelled", "cancel")
		p.released(p.stop("Still at work."), "cancelled")
	}
}

func TestKillsInACheck(t *testing.T) {
	k, p, passes := newKiller(t, 15, 250), newProject(t), 0
	// The check leaves a process behind, which must not outlive a hook that is killed.
	p.start("--verify", `sleep 600 & echo $! >> "$HOME/children"; echo one; sleep 0.02; echo two; exit 1`)
	for k.more() {
		passes = p.whole(passes, k.kill(p, "stop", p.hook(owner, promise)))
	}
	p.continuesTo(passes + 2)
	for pid := range strings.FieldsSeq(p.read(p.home + "/children")) {
		eventually(t, "the check's child "+pid+" had ended", func() bool {
			command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
			return string(command) != "sleep\x00600\x00"
		})
	}
}

const treeSize = 30

// writeVersion gives every file of a small tree new content, and adds and removes one.
func (p *project) writeVersion(version int) {
	for i := range treeSize {
		p.write(fmt.Sprintf("src/%d/file %d.txt", i%3, i), strings.Repeat(fmt.Sprintln("file", i, "version", version), 200))
	}
	_ = os.Remove(p.at("only-in-" + strconv.Itoa(1-version%2)))
	p.write("only-in-"+strconv.Itoa(version%2), strconv.Itoa(version))
}

func (p *project) sameFiles(root string, want map[string]string) {
	p.t.Helper()
	if got := filesIn(p.t, root); !maps.Equal(got, want) {
		names := slices.Sorted(maps.Keys(got))
		p.t.Fatalf("there are %d files, want %d; these differ: %q", len(got), len(want),
			slices.DeleteFunc(names, func(name string) bool { return got[name] == want[name] }))
	}
}

func TestKillsInACheckpoint(t *testing.T) {
	k, p, passes := newKiller(t, 15, 250), newProject(t), 0
	p.writeVersion(0)
	p.commit("README", "A kettle.")
	p.write("staged", "staged")
	p.git("add", "staged")
	p.start("--verify", "true")
	index, head := p.read(".git/index"), p.git("rev-parse", "HEAD")
	for version := 1; k.more(); version++ {
		p.writeVersion(version)
		files := filesIn(t, p.dir)
		passes = p.whole(passes, k.kill(p, "stop", p.hook(owner, "Still at work.")))
		if p.sameFiles(p.dir, files); p.read(".git/index") != index {
			t.Fatal("the user's index has changed")
		}
		if k.IntN(4) == 0 || !k.more() {
			if passes++; strings.Contains(p.continuesTo(passes+1).SystemMessage, "could not") {
				t.Fatal("the checkpoint after a kill failed")
			}
			p.writeVersion(0)
			p.run("rollback", strconv.Itoa(passes))
			p.sameFiles(p.dir, files)
		}
	}
	if p.git("fsck", "--no-dangling"); p.git("rev-parse", "HEAD") != head {
		t.Fatal("HEAD has moved")
	}
}

// oldOrNew wants each file to be as one of two trees has it, and present if both have it.
func (p *project) oldOrNew(root string, old, next map[string]string, isDraft func(string) bool) {
	p.t.Helper()
	now := filesIn(p.t, root)
	for name, text := range now {
		before, wasThere := old[name]
		after, willBe := next[name]
		if (!wasThere || text != before) && (!willBe || text != after) && !isDraft(name) {
			p.t.Fatalf("%s is neither the old nor the new: %.200q", name, text)
		}
	}
	for name := range old {
		if _, there := now[name]; !there && next[name] != "" {
			p.t.Fatalf("%s is gone", name)
		}
	}
}

func TestKillsInARollback(t *testing.T) {
	k := newKiller(t, 12, 250)
	for k.more() {
		p := newProject(t)
		p.writeVersion(0)
		p.commit("score", "5")
		p.write("draft", "never committed")
		good := filesIn(t, p.dir)
		p.start("--score", "cat score", "--rollback")
		for version := 1; version < 20 && k.more(); version++ {
			p.writeVersion(version)
			if p.write("score", "1"); k.IntN(2) == 0 {
				p.git("add", "src")
				p.git("commit", "-q", "-m", "Make it worse")
			}
			bad := filesIn(t, p.dir)
			if passes := p.status().Iteration; k.IntN(2) == 0 {
				p.whole(passes, k.kill(p, "stop", p.hook(owner, "Still at work.")))
			} else {
				k.kill(p, "rollback", p.command(binary, "rollback", "0"))
			}
			p.oldOrNew(p.dir, bad, good, func(string) bool { return false })
			p.run("rollback", "0")
			if p.sameFiles(p.dir, good); p.git("status", "--porcelain") != "?? draft\n" {
				t.Fatalf("after the rollback, git says:\n%s", p.git("status", "--porcelain"))
			}
		}
		p.git("fsck", "--no-dangling")
	}
}

func TestKillsInTheInstaller(t *testing.T) {
	k, p := newKiller(t, 15, 250), newProject(t)
	p.path = t.TempDir()
	const theirs = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo theirs"}]}]}}` + "\n"
	for name, text := range map[string]string{
		".claude/settings.json": "{\n\t\"model\": \"mine\"\n}\n", ".codex/hooks.json": theirs,
		".gemini/settings.json": "// mine\n" + theirs, ".config/opencode/opencode.json": "{}\n",
	} {
		p.write(filepath.Join(p.home, name), text)
	}
	install, uninstall := []string{"install", "--raise-block-cap"}, []string{"uninstall"}
	bare := filesIn(t, p.home)
	p.run(install...)
	installed := filesIn(t, p.home)
	// The receipt grows step by step. A draft is a hidden file that no host reads.
	inFlux := func(name string) bool {
		return filepath.Base(name) == "installed.json" || strings.HasPrefix(filepath.Base(name), ".") && strings.Contains(name, ".ralph")
	}
	for k.more() {
		args := [][]string{install, uninstall}[k.IntN(2)]
		if args[0] == "install" {
			p.run(uninstall...)
			p.sameFiles(p.home, bare)
		} else {
			p.run(install...)
		}
		k.kill(p, args[0], p.command(binary, args...))
		p.oldOrNew(p.home, bare, installed, inFlux)
		if k.IntN(2) == 0 {
			p.run(install...)
			p.oldOrNew(p.home, installed, installed, inFlux)
		}
		p.run(uninstall...)
		p.sameFiles(p.home, bare)
	}
}

// A holder that is frozen at any point of its write, and wakes after a cancel, must not undo the cancel.
func TestACancelOutlastsAFrozenWriter(t *testing.T) {
	t.Parallel()
	var thaws []func()
	for dice, deadline := random(t), time.Now().Add(hangGuard); len(thaws) < sized(6, 40); {
		if time.Now().After(deadline) {
			t.Skip("skipped: no hook could be frozen while it held the lock")
		}
		p := newProject(t)
		p.start()
		hook := p.hook(owner, "Still at work.")
		wait := launch(hook)
		// The draft appears under the lock, a moment before the write is final.
		for began := time.Now(); !exists(p.at(".loophaus/ralph.tmp")) && time.Since(began) < 50*time.Millisecond; {
			time.Sleep(time.Duration(dice.IntN(20)) * time.Microsecond)
		}
		time.Sleep(time.Duration(dice.IntN(600)) * time.Microsecond)
		_ = hook.Process.Signal(syscall.SIGSTOP)
		if !exists(p.at(".loophaus/ralph.tmp")) {
			_ = hook.Process.Signal(syscall.SIGCONT)
			wait()
			continue
		}
		cancel := launch(p.command(binary, "cancel"))
		thaws = append(thaws, func() {
			p.succeeded(cancel())
			_ = hook.Process.Signal(syscall.SIGCONT)
			p.answer(wait())
			if v := p.status(); v.Status != "cancelled" || p.stop("Still at work.").continues() {
				t.Errorf("the cancel was undone: %+v", v)
			}
		})
	}
	for _, thaw := range thaws {
		thaw()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
