//go:build faults && linux

package faults

import (
	"io"
	"os"
	"strings"
	"testing"
)

// refusalMemory, in MB, bounds a refusal that has had to read up to the 64 MB limit.
const refusalMemory = 512

// inflate pads a file with zeros that take no room on the disk.
func (p *project) inflate(name string, size int64) {
	if !exists(p.at(name)) {
		p.write(name, "")
	}
	if err := os.Truncate(p.at(name), size); err != nil {
		p.t.Skip("cannot make a sparse file:", err)
	}
}

// inputs are the files that people give us, and the command that reads each.
func inputs() map[string][]string {
	return map[string][]string{
		statePath:                     {"status"},
		".claude/ralph-loop.local.md": {"resume"},
		"TASK.md":                     {"start", "--file", "TASK.md"},
		"prd.json":                    {"start", "--prd"},
		"TODO.md":                     {"queue", "TODO.md"},
		"plan.yaml":                   {"plan", "check", "plan.yaml"},
		"own.criteria.md":             {"start", "Descale the kettle", "--criteria", "own.criteria.md"},
	}
}

func TestFilesPastTheSizeLimit(t *testing.T) {
	for name, args := range inputs() {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.inflate(name, 10<<30)
			p.refused(p.measure("refusing 10 GB as "+name, smallMemory, nil, args...), "large")
		})
	}
}

func TestFilesPastTheOtherLimits(t *testing.T) {
	size := sized(6, 60) * mb
	for _, c := range []struct{ what, name, text, cause string }{
		{"nested lists", statePath, `{"active": true, "x": ` + strings.Repeat("[", size), "nest"},
		{"nested objects", "prd.json", strings.Repeat(`{"a":`, size/5), "nest"},
		{"values", statePath, `{"active": true, "x": [` + strings.Repeat("0,", size/2) + "0]}", "values"},
		{"items", "TODO.md", strings.Repeat("- [ ] x\n", size/8), "items"},
		{"lines", "TODO.md", strings.Repeat("x\n", size/2), "items"},
		{"blank lines", ".claude/ralph-loop.local.md", "---" + strings.Repeat("\n", size), "front matter"},
		{"nested lists", "plan.yaml", "mode: " + strings.Repeat("[", 200_000), "nest"},
		{"aliases", "plan.yaml", aliasesOfAliases(), "alias"},
	} {
		t.Run(c.what+" in "+c.name, func(t *testing.T) {
			p := newProject(t)
			p.write(c.name, c.text)
			p.refused(p.measure("refusing too many "+c.what+" in "+c.name, refusalMemory, nil, inputs()[c.name]...), c.cause)
			if p.read(c.name) != c.text {
				t.Fatal("the file has changed")
			}
		})
	}
}

func aliasesOfAliases() string {
	text := "desired_output:\n- &a [x]\n"
	for name := 'b'; name <= 'z'; name++ {
		text += "- &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "x]\n"
	}
	return text
}

// endless is a stream of one byte.
type endless byte

func (e endless) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = byte(e)
	}
	return len(into), nil
}

func TestStdinPastTheLimits(t *testing.T) {
	p := newProject(t)
	p.start()
	unending := io.MultiReader(strings.NewReader(`{"last_assistant_message": "`), endless('x'))
	p.released(p.answer(p.measure("refusing stdin that never ends", refusalMemory, unending, "hook")), "too large")
	nested := io.MultiReader(strings.NewReader(`{"x": `), io.LimitReader(endless('['), 10*mb))
	p.released(p.answer(p.measure("refusing too many nested lists on stdin", refusalMemory, nested, "hook")), "nest")
	p.stands("running", 0)
}

// A crash of the machine can leave a run of zeros at a file's end.
func TestOurOwnFilesSwollenWithZeros(t *testing.T) {
	size := int64(sized(200, 1000)) * mb
	p := newProject(t)
	p.start()
	p.continuesTo(2)
	p.inflate(".loophaus/ralph/"+p.status().ID+"/journal.jsonl", size)
	p.inflate(".loophaus/.gitignore", size)
	p.inflate(p.pinPath(), size)
	if !p.measureStop("stop, zeros after the pins", smallMemory, "Still at work.").continues() {
		t.Fatal("the loop did not go on")
	}
	p.succeeded(p.measure("log, zeros in the journal", refusalMemory, nil, "log"))
	p.stands("running", 2)
	p.run("pause")
	p.succeeded(p.measure("status --watch, zeros in the journal", smallMemory, nil, "status", "--watch"))
	p.succeeded(p.measure("start, zeros in .gitignore", smallMemory, nil, startArgs(owner)...))
}
