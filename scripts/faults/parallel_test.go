//go:build faults && linux

package faults

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const parallelItems = 6

// parallelAgent writes a file of its own, and for an even item also one that they share. It can be repeated.
const parallelAgent = `cat >/dev/null; n=${RALPH_ITEM#?}; echo work >item$n
[ $((n % 2)) = 1 ] || grep -qsx $n shared || echo $n >>shared
echo "<done>$RALPH_ITEM</done>"`

// parallelRun makes a project with a queue, and returns the arguments that start its run.
func parallelRun(t *testing.T, onBranch bool) (*project, []string) {
	p := newProject(t)
	p.write(p.home+"/.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	var plan strings.Builder
	for i := range parallelItems {
		fmt.Fprintf(&plan, "- [ ] Part %d\n", i+1)
	}
	p.commit("plan.md", plan.String())
	args := []string{"run", "--queue", "plan.md", "--parallel", "4", "--max-iterations=1000", "--max-attempts=100",
		"--verify", "test -f plan.md", "--agent-cmd", parallelAgent}
	if onBranch {
		args = append(args, "--branch", "night")
	}
	return p, args
}

// tidy wants no worktree left, and the work of exactly those items that are marked.
func (p *project) tidy() {
	p.t.Helper()
	if trees := p.git("worktree", "list"); strings.Count(trees, "\n") != 1 {
		p.t.Fatalf("worktrees are left:\n%s", trees)
	}
	if dirty := p.git("status", "--porcelain"); dirty != "" {
		p.t.Fatalf("changes are left uncommitted:\n%s", dirty)
	}
	files := filesIn(p.t, p.dir)
	for n := 1; n <= parallelItems; n++ {
		marked := strings.Contains(files["plan.md"], fmt.Sprintf("[x] Part %d", n))
		shared := strings.Count(files["shared"], fmt.Sprintln(n))
		if marked != (files[fmt.Sprint("item", n)] == "work\n") || n%2 == 0 && marked != (shared == 1) {
			p.t.Fatalf("the mark of item %d disagrees with its work: %q", n, files)
		}
	}
}

// finished wants every item merged once, each pass recorded once, and nothing else left.
func (p *project) finished() {
	p.t.Helper()
	p.tidy()
	v := p.stands("complete", p.status().Iteration)
	files := filesIn(p.t, p.dir)
	if v.Verdict != "checks_pass" || strings.Contains(files["plan.md"], "[ ]") || len(files) != parallelItems+2 {
		p.t.Fatalf("got %+v, with %q", v, slices.Sorted(maps.Keys(files)))
	}
	if branches := p.git("branch", "--list", "ralph-loop/*"); branches != "" {
		p.t.Fatalf("branches are left:\n%s", branches)
	}
}

// settle waits for the git commands that a killed run had under way, as the minutes before a user's next command do.
func (p *project) settle() {
	eventually(p.t, "the run's processes had ended", func() bool {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		return !slices.ContainsFunc(links, func(link string) bool {
			dir, _ := os.Readlink(link)
			return strings.HasPrefix(dir, p.dir) || strings.HasPrefix(dir, p.home)
		})
	})
}

func TestKillsInAParallelRun(t *testing.T) {
	k := newKiller(t, 6, 150)
	for k.more() {
		onBranch := k.IntN(2) == 0
		p, start := parallelRun(t, onBranch)
		kind := fmt.Sprint("run on a branch: ", onBranch)
		// A last resume has little to do, and must not narrow the moments to the start of a run.
		whole := k.span[kind] / 2
		for args := start; k.kill(p, kind, p.command(binary, args...)); {
			p.settle()
			status := p.status().Status
			if status != "none" {
				args = []string{"run", "--resume"}
			}
			if status != "none" && k.IntN(3) == 0 {
				p.run("cancel")
				p.tidy()
			}
		}
		k.span[kind] = max(k.span[kind], whole)
		p.finished()
	}
}

func TestACancelRacesAParallelRun(t *testing.T) {
	t.Parallel()
	moments := random(t)
	var span time.Duration
	for round := range sized(3, 30) {
		p, start := parallelRun(t, round%2 == 1)
		wait, began := launch(p.command(binary, start...)), time.Now()
		eventually(t, "the loop had started", func() bool { return p.status().Status != "none" })
		if round > 0 {
			time.Sleep(time.Duration(moments.Float64() * float64(span)))
			p.run("cancel")
		}
		passes := p.status().Iteration
		switch r := wait(); r.exit {
		case 0:
			span = time.Since(began)
		case 7:
			p.stands("cancelled", passes)
			p.tidy()
			p.run("run", "--resume")
		default:
			t.Fatalf("want it complete or cancelled, got %v", r)
		}
		p.finished()
	}
}
