//go:build faults && linux

package faults

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	meterArgument = "meter"
	mb            = 1 << 20
	// smallMemory, in MB, is for work that must not grow with its input.
	smallMemory = 40
)

// meter runs a command and writes its cost to descriptor 3. A child's peak memory starts at its
// parent's, so the parent has to be a fresh process and not the test.
func meter(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if _ = cmd.Run(); cmd.ProcessState == nil {
		return 127
	}
	usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	_, _ = fmt.Fprintln(os.NewFile(3, "cost"), usage.Utime.Nano()+usage.Stime.Nano(), usage.Maxrss>>10)
	return cmd.ProcessState.ExitCode()
}

// measure runs the binary, logs its processor time and peak memory, and wants no more than limit MB.
func (p *project) measure(what string, limit int, stdin io.Reader, args ...string) result {
	p.t.Helper()
	cost, err := os.CreateTemp(p.t.TempDir(), "cost")
	must(p.t, err)
	defer func() { _ = cost.Close() }()
	self, err := os.Executable()
	must(p.t, err)
	cmd := p.command(self, append([]string{meterArgument, binary}, args...)...)
	cmd.Stdin, cmd.ExtraFiles = stdin, []*os.File{cost}
	r := launch(cmd)()
	var took time.Duration
	var peak int
	if _, err := fmt.Sscan(p.read(cost.Name()), &took, &peak); err != nil {
		p.t.Fatalf("%s did not end: %v", what, r)
	}
	p.t.Logf("cost: %-58s %6d ms %5d MB", what, took.Milliseconds(), peak)
	if peak > limit {
		p.t.Errorf("%s took %d MB, want at most %d", what, peak, limit)
	}
	return r
}

func (p *project) measureStop(what string, limit int, message string) answer {
	p.t.Helper()
	return p.answer(p.measure(what, limit, strings.NewReader(p.event(owner, message)), "hook"))
}

func assistantLine(id int, text string, at time.Time) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"id":"msg_%d","role":"assistant",`+
		`"content":[{"type":"text","text":%q}],"usage":{"input_tokens":60,"output_tokens":40}}}`+"\n", at.UTC().Format(time.RFC3339Nano), id, text)
}

// extend appends count lines to a file.
func (p *project) extend(name string, count int, line func(i int) string) {
	file, err := os.OpenFile(p.at(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	must(p.t, err)
	out := bufio.NewWriterSize(file, mb)
	for i := range count {
		_, _ = out.WriteString(line(i))
	}
	must(p.t, out.Flush())
	must(p.t, file.Close())
}

// usualAndTenfold runs a test at a tenth of a size and at that size, which --short makes ten times smaller.
func usualAndTenfold(t *testing.T, size int, test func(p *project, size int)) {
	for _, size := range []int{sized(size/100, size/10), sized(size/10, size)} {
		t.Run(strconv.Itoa(size), func(t *testing.T) { test(newProject(t), size) })
	}
}

func TestALargeTranscript(t *testing.T) {
	usualAndTenfold(t, 1000, func(p *project, size int) {
		label := fmt.Sprintf(", %d MB transcript", size)
		p.transcript = p.home + "/transcript.jsonl"
		p.start("--max-tokens=1000M")
		lines, now, text := size*mb/4096, time.Now().Add(time.Second), strings.Repeat("x", 3900)
		p.extend(p.transcript, lines, func(i int) string { return assistantLine(i, text, now) })
		p.measureStop("stop that counts every token"+label, smallMemory, "")
		// Messages are told apart by a short digest, so a few in a million count as one.
		if tokens := p.stands("running", 1).Used.Tokens; tokens > float64(100*lines) || tokens < 99.99*float64(lines) {
			p.t.Fatalf("%v tokens were counted in %d messages of 100", tokens, lines)
		}
		p.measureStop("the stop after that"+label, smallMemory, "Still at work.")

		p.start("--replace")
		p.extend(p.transcript, 1, func(int) string { return assistantLine(lines, promise, now) })
		p.released(p.measureStop("stop that finds the promise"+label, smallMemory, ""), "complete")
	})
}

func TestALongTranscriptLine(t *testing.T) {
	usualAndTenfold(t, 50, func(p *project, size int) {
		size = max(size, 2)
		p.transcript = p.home + "/transcript.jsonl"
		p.start()
		long := strings.Repeat("The kettle is clean.\n", size*mb/22)
		p.write(p.transcript, assistantLine(1, promise+" is what I will say.\n"+long, time.Now()))
		if !p.stop("").continues() {
			p.t.Fatal("a mention ended the loop")
		}
		p.extend(p.transcript, 1, func(int) string { return assistantLine(2, long+promise, time.Now()) })
		p.released(p.measureStop(fmt.Sprintf("stop, promise ends a %d MB transcript line", size), smallMemory, ""), "complete")
		p.start()
		p.released(p.measureStop(fmt.Sprintf("stop, promise ends a %d MB message on stdin", size), smallMemory+8*size, long+promise), "complete")
	})
}

func TestALongJournal(t *testing.T) {
	usualAndTenfold(t, 10_000, func(p *project, passes int) {
		p.start()
		p.continuesTo(2)
		journal := ".loophaus/ralph/" + p.status().ID + "/journal.jsonl"
		first := p.read(journal)
		p.extend(journal, passes-1, func(i int) string { return strings.Replace(first, `"pass":1,`, `"pass":`+strconv.Itoa(i+2)+",", 1) })
		p.write(statePath, strings.Replace(p.read(statePath), `"currentIteration": 1`, `"currentIteration": `+strconv.Itoa(passes), 1))

		label := fmt.Sprintf(", %d-pass journal", passes)
		p.measureStop("stop"+label, smallMemory, "Still at work.")
		p.succeeded(p.measure("status"+label, smallMemory, nil, "status"))
		for _, command := range []string{"log", "report", "report --html"} {
			p.succeeded(p.measure(command+label, smallMemory+passes/100, nil, strings.Fields(command)...))
		}
		p.stands("running", passes+1)
	})
}

func TestALongQueue(t *testing.T) {
	usualAndTenfold(t, 10_000, func(p *project, items int) {
		p.extend("TODO.md", items, func(i int) string { return fmt.Sprintf("- [ ] K-%d: Descale kettle %d\n", i, i) })
		p.start("--queue", "TODO.md")
		p.write("work", "done")
		a := p.measureStop(fmt.Sprintf("stop that marks one of %d items", items), smallMemory+items/100, "<done>K-0</done>")
		if !a.continues() || !strings.HasPrefix(p.read("TODO.md"), "- [x] K-0") {
			p.t.Fatalf("the item was not marked: %+v", a)
		}
	})
}

// Sections, links and rows that each search all the others would take minutes at these sizes.
func TestALargeQueueInEachFormat(t *testing.T) {
	const issue = `{"id":"k-%[1]d","title":"Descale","issue_type":"task","dependencies":[{"depends_on_id":`
	for _, c := range []struct {
		name, head, item string
		count            int
	}{
		{"boxes.md", "# Kettles\n", "- [ ] Descale kettle %[1]d\n", 200_000},
		{"tasks.md", "", "### Task %[1]d: Descale\n- [ ] soak\n- [ ] rinse\n", 20_000},
		{"sections.md", "", "### Kettle\n- [ ] Descale kettle %[1]d\n", 100_000},
		{"headings.md", "", "### Task %[1]d: Descale\nSoak it.\n", 20_000},
		{"bullets.md", "", "- Descale lid %[1]d\n", 50_000},
		{"issues.jsonl", "", issue + `"k-%[2]d","type":"blocks"}]}` + "\n", 20_000},
		{"epic.jsonl", `{"id":"e","issue_type":"epic"}` + "\n", issue + `"e","type":"parent-child"}]}` + "\n", 20_000},
		{"tasks.yaml", "tasks:\n", "- title: k%[1]d\n", 16_000},
		{"sprint-status.yaml", "development_status:\n", "  1-%[1]d-a: todo\n", 10_000},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, count := newProject(t), sized(c.count/10, c.count)
			p.write(c.name, c.head)
			p.extend(c.name, count, func(i int) string { return fmt.Sprintf(c.item, i+1, i) })
			what := fmt.Sprintf("queue, %d items in %s", count, c.name)
			out := p.succeeded(p.measure(what, 2*smallMemory+count/100, nil, "queue", c.name))
			if lines := strings.Count(out, "\n"); lines < count {
				t.Fatalf("%d lines list %d items: %.300s", lines, count, out)
			}
		})
	}
}

func TestALargeStateFile(t *testing.T) {
	usualAndTenfold(t, 10_000, func(p *project, size int) {
		task := strings.Repeat("Descale it all. ", size*1024/16)
		p.write(statePath, strings.Replace(sixFields, "Descale the kettle", task, 1))
		p.continuesTo(2)
		p.measureStop(fmt.Sprintf("stop, %d KB task in the state file", size), smallMemory+size/40, "Still at work.")
		p.stands("running", 2)
	})
}
