//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	block = `"decision":"block"`
	// onePass is what a pass with one tool call adds to a transcript.
	onePass = `{"type":"assistant","message":{"id":"a","content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"make"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]}}
{"type":"assistant","message":{"id":"b","content":[{"type":"text","text":"I fixed the parser. Two tests still fail."}]}}
`
)

// continuing is a plain loop's stop, with a transcript that starts at size bytes and grows by a pass each time.
func (l lab) continuing(name string, size int) *subject {
	dir, transcript := l.repository(0), filepath.Join(l.TempDir(), "transcript.jsonl")
	l.write(transcript, strings.Repeat(onePass, size/len(onePass)))
	file, err := os.OpenFile(transcript, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil || file.Sync() != nil {
		l.Fatal(err)
	}
	l.Cleanup(func() { _ = file.Close() })
	l.do(dir, "ralph-loop", "start", "Make the tests pass", "--session", "s", "--max-iterations", "1000000")
	s := stop(name, dir, transcript, block)
	s.before = func() { _, _ = file.WriteString(onePass) }
	return s
}

func BenchmarkStop(b *testing.B) {
	l := newLab(b)
	idleDir, endedDir := l.repository(0), l.repository(0)
	l.write(filepath.Join(idleDir, "small"), strings.Repeat("x", 200))
	l.do(endedDir, "sh", "-c", `"$0" start Task --session old && "$0" cancel`, filepath.Join(l.bin, "ralph-loop"))

	empty := &subject{name: "floor: an empty Go program", dir: idleDir, argv: []string{"empty"}}
	idle := []*subject{
		stop("a stop with no loop", idleDir, "", ""),
		{name: "status --line with no loop", dir: idleDir, argv: []string{"ralph-loop", "status", "--line"}},
	}
	ended := stop("a stop beside a loop that has ended", endedDir, "", "")
	write := &subject{name: "floor: read, write, sync and rename", dir: idleDir, argv: []string{"write", "small"}}
	busy := []*subject{l.continuing("a continuing stop, 1 KB transcript", 1<<10), l.continuing("a continuing stop, 100 MB transcript", 100<<20)}
	l.race(*rounds, append(idle, ended, empty)...)
	l.race(*rounds, append(busy, write)...)

	fmt.Println()
	compare := func(floor *subject, limit float64, subjects []*subject) {
		l.row(floor.name, ms(floor.median()), 0, "ms")
		for _, s := range subjects {
			l.row(fmt.Sprintf("%s (%.2f ms)", s.name, ms(s.median())), ms(s.median())/ms(floor.median()), limit, "x")
		}
	}
	compare(empty, 2, idle)
	l.row(fmt.Sprintf("%s (%.2f ms)", ended.name, ms(ended.median())), ms(ended.median())/ms(empty.median()), 0, "x")
	compare(write, 2.5, busy)

	measured := *busy[1]
	measured.argv, measured.want = append([]string{"peak", filepath.Join(l.bin, "ralph-loop")}, measured.argv[1:]...), ""
	_, output := l.run(&measured)
	kilobytes, err := strconv.Atoi(output)
	info, statErr := os.Stat(filepath.Join(l.bin, "ralph-loop"))
	if err != nil || statErr != nil {
		b.Fatal(err, statErr)
	}
	l.row("peak memory, 100 MB transcript", float64(kilobytes)/1000, 16, "MB")
	l.row("the binary", float64(info.Size())/1e6, 20, "MB")
}

// BenchmarkAgainst times another hook and ours, each on a six-field state file of its own. It has no limit,
// since the ratio follows the disk.
func BenchmarkAgainst(b *testing.B) {
	if *against == "" {
		b.Skip("no other hook was given with -against")
	}
	l := newLab(b)
	ours, theirs := stop("ours", l.repository(0), "", block), stop(*against, l.repository(0), "", "block")
	theirs.argv = []string{"sh", "-c", "exec " + *against}
	for _, s := range []*subject{ours, theirs} {
		s.before = func() {
			l.write(filepath.Join(s.dir, ".loophaus", "state.json"),
				`{"active":true,"prompt":"Make the tests pass","completionPromise":"DONE","maxIterations":1000000,"currentIteration":0,"sessionId":"s"}`)
		}
		s.before()
		// loophaus goes on only while a prd.json has a story left.
		l.write(filepath.Join(s.dir, "prd.json"), `{"userStories":[{"id":"1","passes":false}]}`)
	}
	// loophaus also ends any loop at 20 passes, so its file is written anew each time. It syncs nothing,
	// and our sync would wait for its writes too, so the disk is flushed before each run of either.
	rewind := theirs.before
	ours.before, theirs.before = syscall.Sync, func() { rewind(); syscall.Sync() }
	// The shell that starts the other hook is not held against it.
	shell := &subject{dir: ours.dir, argv: []string{"sh", "-c", ":"}}
	l.race(max(*rounds/10, 1), ours, theirs, shell)
	other := ms(theirs.median() - shell.median())
	fmt.Println()
	l.row("a continuing stop", ms(ours.median()), 0, "ms")
	l.row("the other hook", other, 0, "ms")
	l.row("so ours is faster by", other/ms(ours.median()), 0, "x")
}

// BenchmarkCheckedPass is our own cost for a pass that changes one file and has a check that does nothing.
func BenchmarkCheckedPass(b *testing.B) {
	l := newLab(b)
	fmt.Println()
	for _, files := range []int{1000, 50000} {
		dir, edits := l.repository(files), 0
		// Git reads every file that is as new as its index, which would flatter us.
		time.Sleep(1100 * time.Millisecond)
		l.do(dir, "sh", "-c", "git status --porcelain && sync")
		l.do(dir, "ralph-loop", "start", "Task", "--session", "s", "--verify", "true")
		pass := stop("", dir, "", block)
		pass.before = func() { edits++; l.write(filepath.Join(dir, "d0", "0.txt"), fmt.Sprintln("edit", edits)) }
		status := &subject{dir: dir, argv: []string{"git", "status"}}
		l.race(31, pass, status)
		l.row(fmt.Sprintf("a pass in %d files (git status %.1f ms)", files, ms(status.median())), ms(pass.median()), 5*ms(status.median())+50, "ms")
	}
}

// BenchmarkQueue shows that a pass's time grows no faster than its plan, and its prompt not at all.
func BenchmarkQueue(b *testing.B) {
	l := newLab(b)
	fmt.Println()
	var timeLimit, sizeLimit float64
	for _, stories := range []int{100, 1000, 10000} {
		dir, done := l.repository(0), 0
		writePlan := func() {
			var items []string
			for i := range stories {
				items = append(items, fmt.Sprintf(`{"id": "US-%05d", "title": "Story %05d", "acceptanceCriteria": ["It works"], "priority": %d, "passes": %t}`, i, i, i, i < done))
			}
			l.write(filepath.Join(dir, "prd.json"), "{\"userStories\": [\n"+strings.Join(items, ",\n")+"\n]}\n")
			done++
		}
		writePlan()
		l.do(dir, "ralph-loop", "start", "--prd", "--session", "s", "--max-iterations", "100")
		pass := stop("", dir, "", block)
		pass.before = writePlan
		l.race(11, pass)
		_, answer := l.run(pass)
		l.row(fmt.Sprintf("a pass over %d stories", stories), ms(pass.median()), timeLimit, "ms")
		l.row("its answer", float64(len(answer)), sizeLimit, "B")
		timeLimit, sizeLimit = 10*ms(pass.median()), float64(len(answer))
	}
}
