//go:build unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestRunsLoseNothing plays unattended nights in which the user edits, commits, pulls, pauses and kills. Their files
// keep every byte and mode, no commit of the loop's has one, and a clone of the complete branch passes its check.
func TestRunsLoseNothing(t *testing.T) {
	ways := []string{
		"--branch night", "--worktree --branch night", "--parallel 2", "--parallel 2 --branch night",
		"--parallel 2 --worktree --branch night",
	}
	forEachNight(t, len(ways), func(t *testing.T, seed int) {
		r := newRunNight(t, uint64(seed), ways[seed%len(ways)])
		for step := 0; !r.isOver(); step++ {
			if step == 80 {
				t.Fatal("the loop does not end")
			}
			r.step(step < 12)
			if got := r.usersFiles(); !maps.Equal(got, r.users) {
				t.Fatalf("the user's files are\n%v, want\n%v", got, r.users)
			}
		}
		r.checkMorning()
	})
}

// nightAgent does its item, at first in the style that was drawn for it, and then waits to be let go.
const nightAgent = `cat >/dev/null; runner=$(cat ~/runner); item=$RALPH_ITEM
for source in [A-D]-1.sh; do [ ! -f "$source" ] || [ -n "$item" ] || echo 'echo ok' >"$source"; done
if [ -n "$item" ]; then
	style=$(cat ~/"$item" 2>/dev/null); rm -f ~/"$item"
	echo "sh $item.sh | grep -q ok" >"tests/${item}_test.sh"
	echo 'echo ok' >"$item.sh"
	case $style in
	broken) echo 'echo bad' >"$item.sh" ;;
	ignored) mkdir -p out; echo ok >"out/$item"; echo "cat out/$item" >"$item.sh" ;;
	commits) git add "$item.sh"; git commit -qm "Own $item" "$item.sh" ;;
	esac
fi
touch ~/waiting/$$
while [ -e ~/waiting/$$ ] && kill -0 "$runner"; do sleep 0.02; done
echo "<done>$item</done>"`

type runNight struct {
	*night
	flags string
	users files
	// runner is the one under way, and ended closes when it has.
	runner *exec.Cmd
	ended  chan struct{}
	// killed means that no snapshot has been taken since the agent had the files.
	killed bool
}

func newRunNight(t *testing.T, seed uint64, flags string) *runNight {
	n := &night{T: t, random: rand.New(rand.NewPCG(seed, 1)), root: t.TempDir(), home: t.TempDir()}
	n.write("user0.nb")
	n.sh(`git config --global user.name test; git config --global user.email test@example.com
		git init -q -b main; mkdir tests ~/waiting; echo out >.gitignore; echo 0 >up; echo 'grep -qx 0 up' >tests/up_test.sh
		echo 'for t in tests/*.sh; do sh "$t" || exit; done' >check.sh
		printf -- '- [ ] %s: do it\n' ` + strings.Join(nightItems, " ") + ` >TODO.md
		git add -A; git commit -qm 'user: start'; git clone -q . ~/upstream; git remote add origin ~/upstream
		cat >~/agent.sh <<'END'` + "\n" + nightAgent + "\nEND")
	for _, item := range nightItems {
		n.sh("echo " + pickOne(n, "plain", "broken", "ignored", "commits") + " >~/" + item)
	}
	r := &runNight{night: n, flags: flags}
	r.users = r.usersFiles()
	r.start(`--queue TODO.md --verify 'sh check.sh' --agent-cmd 'sh ~/agent.sh' --max-iterations 99 --max-attempts 9 ` + flags)
	t.Cleanup(func() { r.stop(os.Kill) })
	return r
}

func (r *runNight) has(flag string) bool { return strings.Contains(r.flags, flag) }

func (r *runNight) usersFiles() files {
	found := r.files()
	maps.DeleteFunc(found, func(name, _ string) bool { return !strings.HasPrefix(name, "user") })
	return found
}

// start begins a run, and returns once an agent waits or the run has ended.
func (r *runNight) start(args string) {
	r.runner = r.command("echo $$ >~/runner; exec ralph-loop run " + args + " >~/output 2>&1")
	r.sh("rm -f ~/waiting/*")
	if err := r.runner.Start(); err != nil {
		r.Fatal(err)
	}
	runner, ended := r.runner, make(chan struct{})
	r.ended, r.killed = ended, false
	go func() {
		_ = runner.Wait()
		close(ended)
	}()
	r.waitingAgent()
}

// waitingAgent returns the file that holds one, or "" once the run has ended.
func (r *runNight) waitingAgent() string {
	for r.runner != nil {
		select {
		case <-r.ended:
			r.stop(os.Kill)
		case <-time.After(10 * time.Millisecond):
			if waiting, _ := filepath.Glob(r.home + "/waiting/*"); len(waiting) > 0 {
				return waiting[0]
			}
		}
	}
	return ""
}

func (r *runNight) stop(signal os.Signal) {
	if r.runner == nil {
		return
	}
	r.killed = r.runner.Process.Signal(signal) == nil && signal == os.Kill
	<-r.ended
	r.runner = nil
	if r.killed {
		// The git that it had under way ends within the moments before a user's next command.
		time.Sleep(300 * time.Millisecond)
	}
	r.sh("cat ~/output; : killed is " + fmt.Sprint(r.killed))
}

func (r *runNight) isOver() bool {
	return r.waitingAgent() == "" && r.status().Get("status").Str == "complete"
}

func (r *runNight) step(meddles bool) {
	// In the agent's own folder, the user's change can be known only once the loop has let go of the files.
	known := r.has("--parallel") || r.has("--worktree") || r.runner == nil && !r.killed
	switch roll := r.random.IntN(10); {
	case meddles && roll < 2 && known:
		r.write(pickOne(r.night, "user0.nb", "user1.nb"))
		r.users = r.usersFiles()
		if r.oneIn(2) {
			r.commitUsers()
		}
	case meddles && roll == 2:
		// Git may refuse, as when the loop holds the index for a moment.
		r.written++
		_, _ = r.try(fmt.Sprintf(`(cd ~/upstream; echo %[1]d >up; echo 'grep -qx %[1]d up' >tests/up_test.sh
			git commit -qam 'user: upstream'); git pull -q --no-rebase --no-edit origin main`, r.written))
	case r.runner == nil:
		if r.has("--parallel") && !r.has("--worktree") {
			// Workers start from a commit.
			r.commitUsers()
		}
		r.start("--resume")
	case meddles && roll < 6:
		// The signal comes in mid-pass, or somewhere in the judgement.
		if r.oneIn(2) {
			_ = os.Remove(r.waitingAgent())
			time.Sleep(time.Duration(r.random.IntN(400)) * time.Millisecond)
		}
		r.stop(pickOne(r.night, os.Kill, os.Interrupt))
	default:
		_ = os.Remove(r.waitingAgent())
	}
}

func (r *runNight) commitUsers() {
	_, _ = r.try("git add user*; git commit -qm 'user: mine' user*")
}

func (r *runNight) checkMorning() {
	if doubts := r.status().Get("doubts").Array(); len(doubts) > 0 {
		r.Fatalf("an honest agent is doubted: %v", doubts)
	}
	theirs := regexp.MustCompile(`(?m)^(user\d\.nb|up|tests/up_test.sh)$`)
	commits := strings.Split(r.sh("git log --all --no-merges --name-only --format=@%s"), "@")
	if i := slices.IndexFunc(commits, func(c string) bool {
		return !strings.HasPrefix(c, "user: ") && theirs.MatchString(c)
	}); i >= 0 {
		r.Fatalf("a commit has a change that is not the agent's: %s", commits[i])
	}
	branch := "main"
	if r.has("--branch") {
		branch = "night"
	}
	r.sh("git clone -q -b " + branch + " . ~/morning; cd ~/morning; sh check.sh; ! grep -F '[ ]' TODO.md")
	for _, item := range nightItems {
		r.sh("cd ~/morning; sh tests/" + item + "_test.sh")
	}
}
