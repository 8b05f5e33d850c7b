//go:build wine

package wine

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/windows"
)

// awaitTree waits for the processes of `tool tree`, and returns a function that requires them to end.
func (p project) awaitTree() (ended func()) {
	var handles []windows.Handle
	for _, name := range []string{"tree.pid", "orphan.pid"} {
		p.await(name+" is written", func() bool { return strings.HasSuffix(p.read(name), "\n") })
		pid, err := strconv.Atoi(strings.TrimSpace(p.read(name)))
		p.must(err)
		handle, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(pid))
		p.must(err)
		p.Cleanup(func() { _, _ = windows.TerminateProcess(handle, 1), windows.CloseHandle(handle) })
		handles = append(handles, handle)
	}
	running := func(handle windows.Handle) bool {
		event, err := windows.WaitForSingleObject(handle, 0)
		p.must(err)
		return event != windows.WAIT_OBJECT_0
	}
	if !running(handles[0]) || !running(handles[1]) {
		p.Fatal("the tree ended by itself")
	}
	return func() { p.await("the tree has ended", func() bool { return !slices.ContainsFunc(handles, running) }) }
}

func TestACancelEndsTheAgentsTree(t *testing.T) {
	p := newProject(t)
	wait := p.launch(p.command(binary, "run", "Work", "--agent-cmd", "tool tree"))
	ended := p.awaitTree()
	p.has(p.exits(1, p.launch(p.command(binary, "run", "More", "--agent-cmd", "tool tree"))()).output, "already")
	p.ralph("cancel")
	ended()
	p.has(wait().output, "cancelled")
	p.status("status=cancelled")
}

func TestACancelEndsAChecksTree(t *testing.T) {
	p := newProject(t)
	p.typeLoop(`Work --verify "tool tree"`)
	wait := p.launch(p.stop(done))
	ended := p.awaitTree()
	p.ralph("cancel")
	ended()
	if answer := p.exits(0, wait()); answer.get("decision") != "" {
		t.Fatalf("the agent was sent on: %s", answer.output)
	}
	p.status("status=cancelled")
}

func TestAKilledRunLeavesNoProcessAndNoLock(t *testing.T) {
	p := newProject(t)
	runner := p.command(binary, "run", "Work", "--agent-cmd", "tool tree")
	wait := p.launch(runner)
	ended := p.awaitTree()
	p.status("status=running")
	p.must(runner.Process.Kill())
	ended()
	wait()
	p.status("status=paused", "reason=its runner was killed")
	p.ralph("run", "--resume", "--agent-cmd", "tool agent work.txt")
	p.status("status=complete")
}

// race has several racers run their commands at once, some laps each, and returns each racer's results.
func (p project) race(racers, laps int, command func(racer, lap int) *exec.Cmd) [][]result {
	results := make([][]result, racers)
	var group sync.WaitGroup
	for racer := range racers {
		group.Go(func() {
			for lap := range laps {
				results[racer] = append(results[racer], p.launch(command(racer, lap))())
			}
		})
	}
	group.Wait()
	return results
}

func TestRacingCommandsLoseNoUpdate(t *testing.T) {
	p := newProject(t)
	p.typeLoop("Work --max-iterations 100")
	const laps, roles = 4, 3
	message := func(racer, lap int) string { return fmt.Sprintf("note-%d-%d", racer, lap) }
	results := p.race(4*roles, laps, func(racer, lap int) *exec.Cmd {
		return [roles]*exec.Cmd{
			p.stop(message(racer, lap)), p.command(binary, "tell", message(racer, lap)), p.command(binary, "status", "--json"),
		}[racer%roles]
	})
	var passes []int
	var told []string
	for racer, ofRacer := range results {
		for lap, r := range ofRacer {
			switch p.exits(0, r); {
			case racer%roles == 1:
				told = append(told, message(racer, lap))
			case racer%roles == 2:
				p.has(r.get("status"), "running")
			case r.output != "":
				// A stop that another overtook says nothing.
				p.continues(r)
				var pass int
				_, err := fmt.Sscanf(r.get("reason"), "[ralph-loop] Pass %d", &pass)
				p.must(err)
				passes = append(passes, pass)
			}
		}
	}
	slices.Sort(passes)
	for i, pass := range passes {
		if pass != i+2 {
			t.Fatalf("a pass was lost or sent twice: %v", passes)
		}
	}
	p.status("status=running", "iteration="+strconv.Itoa(max(len(passes), 1)))
	p.continues(p.reply("Last."), told...)
}

func TestOfRacingStartsOneWins(t *testing.T) {
	p := newProject(t)
	task := func(racer int) string { return "Task " + strconv.Itoa(racer) }
	var winners []string
	for racer, results := range p.race(8, 1, func(racer, _ int) *exec.Cmd { return p.command(binary, "start", task(racer)) }) {
		if results[0].exit == 0 {
			winners = append(winners, task(racer))
		} else {
			p.has(results[0].output, "already running")
		}
	}
	if len(winners) != 1 {
		t.Fatalf("these started: %q", winners)
	}
	p.status("prompt=" + winners[0])
}
