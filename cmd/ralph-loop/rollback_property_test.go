//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// TestRollbacksLoseNothing plays random nights: passes, outages, rollbacks, undos and resumes. After every
// step no item is done without its work, and at the end every printed undo gives back what was replaced.
func TestRollbacksLoseNothing(t *testing.T) {
	setups := []string{
		"git config filter.strip.clean 'sed /^OUTPUT/d'; echo '*.nb filter=strip' >.gitattributes",
		"git config core.autocrlf true",
		"echo '* text=auto' >.gitattributes",
		"echo '*.nb text eol=crlf ident' >.gitattributes",
	}
	forEachNight(t, 2*len(setups), func(t *testing.T, seed int) {
		n := newNight(t, uint64(seed), setups[seed%len(setups)])
		for range 24 {
			n.step()
		}
		n.useEveryUndo()
	})
}

// forEachNight plays some seeds. RALPH_NIGHTS sets another number of them, and RALPH_FIRST_NIGHT the first.
func forEachNight(t *testing.T, nights int, play func(t *testing.T, seed int)) {
	if asked, err := strconv.Atoi(os.Getenv("RALPH_NIGHTS")); err == nil {
		nights = asked
	}
	first, _ := strconv.Atoi(os.Getenv("RALPH_FIRST_NIGHT"))
	for seed := first; seed < first+nights; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

// files maps a name to its mode and bytes.
type files map[string]string

type night struct {
	*testing.T
	random     *rand.Rand
	root, home string
	written    int
	// afterPass has the files as each pass left them, and replaced what each undo has to bring back.
	afterPass map[string]files
	replaced  map[string]files
	// users are the files that the user wrote while the loop was stopped, which a rollback keeps.
	users []string
}

var nightItems = []string{"A-1", "B-1", "C-1", "D-1"}

func newNight(t *testing.T, seed uint64, setup string) *night {
	n := &night{T: t, random: rand.New(rand.NewPCG(seed, 0)), root: t.TempDir(), home: t.TempDir(),
		afterPass: map[string]files{}, replaced: map[string]files{}}
	n.write("user0.nb")
	n.sh(`git init -q; git config user.name test; git config user.email test@example.com; ` + setup + `
		echo ok >app.txt; printf -- '- [ ] %s: do it\n' ` + strings.Join(nightItems, " ") + ` >TODO.md
		git add -A; git commit -qm start`)
	n.write("user1.nb")
	n.afterPass["0"] = n.files()
	n.sh(`ralph-loop start --session s --queue TODO.md --rollback --max-iterations 0 --max-attempts 99 --max-no-improvement 0 \
		--verify 'test -e ~/down && exit 75; grep -q ok app.txt'`)
	return n
}

func (n *night) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = n.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + n.home, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (n *night) try(script string) (string, error) {
	out, err := n.command(script).CombinedOutput()
	if !strings.HasPrefix(script, "ralph-loop status") {
		n.Logf("$ %s\n%s", script, out)
	}
	return string(out), err
}

func (n *night) sh(script string) string {
	n.Helper()
	out, err := n.try(script)
	if err != nil {
		n.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func (n *night) oneIn(odds int) bool { return n.random.IntN(odds) == 0 }

func pickOne[T any](n *night, choices ...T) T { return choices[n.random.IntN(len(choices))] }

// write gives a file new bytes, of which git would keep only some, and a mode.
func (n *night) write(name string) {
	n.written++
	text := fmt.Sprintf("cell %d $Id$%sOUTPUT %d%s", n.written, pickOne(n, "\n", "\r\n"), n.written, pickOne(n, "\n", "\r\n"))
	path := filepath.Join(n.root, name)
	n.Logf("writes %s", name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		n.Fatal(err)
	}
	if err := os.Chmod(path, pickOne[fs.FileMode](n, 0o600, 0o644, 0o750)); err != nil {
		n.Fatal(err)
	}
}

func (n *night) files() files {
	found := files{}
	entries, _ := os.ReadDir(n.root)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && !e.IsDir() && e.Name() != "TODO.md" {
			content, _ := os.ReadFile(filepath.Join(n.root, e.Name()))
			found[e.Name()] = fmt.Sprintf("%v %q", info.Mode(), content)
		}
	}
	return found
}

func (n *night) status() gjson.Result { return gjson.Parse(n.sh("ralph-loop status --json")) }

func (n *night) step() {
	status := n.status()
	switch roll := n.random.IntN(10); {
	case roll == 0:
		name := pickOne(n, "user0.nb", "user1.nb", "user2.nb")
		if n.write(name); status.Get("status").Str != "running" {
			n.users = append(n.users, name)
		}
	case roll == 1 && len(n.replaced) > 0:
		n.product("ralph-loop rollback " + pickOne(n, slices.Sorted(maps.Keys(n.replaced))...))
	case roll == 2:
		n.rollBack("")
	case roll == 3:
		pass := pickOne(n, slices.Sorted(maps.Keys(n.afterPass))...)
		if n.rollBack(pass) && !maps.Equal(n.notUsers(n.files()), n.notUsers(n.afterPass[pass])) {
			n.Fatalf("rollback %s gave\n%v, want\n%v", pass, n.files(), n.afterPass[pass])
		}
	case status.Get("status").Str == "complete":
		n.rollBack("")
	case status.Get("status").Str != "running":
		n.product("rm -f ~/down; ralph-loop resume")
	case roll == 4:
		n.product("ralph-loop pause")
	default:
		n.pass(status)
	}
}

// rollBack reports whether it was done. It may refuse, and change nothing, only over a file of the user's.
func (n *night) rollBack(pass string) bool {
	before := n.files()
	out := n.product("ralph-loop rollback " + pass + " || echo refused")
	if !strings.HasSuffix(out, "refused\n") {
		return true
	}
	isNamed := func(name string) bool { return strings.Contains(out, name) }
	if !strings.Contains(out, "you have edited") || !slices.ContainsFunc(n.users, isNamed) || !maps.Equal(before, n.files()) {
		n.Fatalf("the rollback was refused:\n%s", out)
	}
	return false
}

func (n *night) notUsers(all files) files {
	rest := maps.Clone(all)
	maps.DeleteFunc(rest, func(name, _ string) bool { return slices.Contains(n.users, name) })
	return rest
}

func (n *night) pass(status gjson.Result) {
	script := "rm -f ~/down\n"
	if item := regexp.MustCompile(`[A-D]-1`).FindString(status.Get("queue.current").Raw); item != "" && !n.oneIn(5) {
		n.write(item + ".nb")
		script += `sed 's/\[ \] ` + item + `/[x] ` + item + `/' TODO.md >~/plan; cat ~/plan >TODO.md` + "\n"
	}
	if n.oneIn(3) {
		n.write(pickOne(n, "user0.nb", "user1.nb", "scratch.nb"))
	}
	script += pickOne(n, "echo ok >app.txt\n", "echo ok >app.txt\n", "echo bad >app.txt\n", "")
	script += pickOne(n, "", "", "", "rm -f user2.nb\n", "touch ~/down\n")
	script += pickOne(n, "", "git add -A\n", "git add -A; git commit -q --allow-empty -m work\n")
	n.sh(script)
	n.afterPass[strconv.Itoa(int(status.Get("iteration").Int())+1)] = n.files()
	event := `{"session_id": "s", "cwd": "` + n.root + `", "hook_event_name": "Stop", "last_assistant_message": "pass ` + strconv.Itoa(n.written) + `"}`
	n.product("echo '" + event + "' | ralph-loop hook; ralph-loop log --json | tail -n 1 | grep -o 'rolled back [^\"]*' || :")
}

// product runs one of our commands, and holds it to the rules.
func (n *night) product(script string) string {
	before := n.files()
	out := n.sh(script)
	after, replaced := n.files(), files{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[name] != after[name] {
			replaced[name] = before[name]
		}
	}
	if undos := regexp.MustCompile(`ralph-loop rollback (undo-\d+)`).FindAllStringSubmatch(out, -1); len(replaced) > 0 {
		if len(undos) == 0 || n.replaced[undos[len(undos)-1][1]] != nil {
			n.Fatalf("these were replaced, and no new undo was printed: %v", replaced)
		}
		n.replaced[undos[len(undos)-1][1]] = replaced
	}

	plan, _ := os.ReadFile(filepath.Join(n.root, "TODO.md"))
	worked, status := 0, n.status()
	for _, item := range nightItems {
		if after[item+".nb"] != "" {
			worked++
		} else if strings.Contains(string(plan), "[x] "+item) {
			n.Fatalf("%s is ticked without its work", item)
		}
	}
	if done := int(status.Get("queue.done").Int()); done > worked {
		n.Fatalf("%d items are done, and only %d have their work", done, worked)
	}
	if status.Get("verified").Bool() && (worked < len(nightItems) || !strings.Contains(after["app.txt"], "ok")) {
		n.Fatalf("verified, with the files %v", after)
	}
	return out
}

func (n *night) useEveryUndo() {
	n.sh("git clean -qfdx; git reflog expire --expire=now --all; git gc -q --prune=now")
	for _, undo := range slices.Sorted(maps.Keys(n.replaced)) {
		n.sh("ralph-loop rollback " + undo)
		for name, want := range n.replaced[undo] {
			if got := n.files()[name]; got != want {
				n.Fatalf("%s gave %s as %s, want %s", undo, name, got, want)
			}
		}
	}
}
