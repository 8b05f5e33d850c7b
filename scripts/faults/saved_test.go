//go:build faults && linux

package faults

import (
	endian "encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func savedByPowerShell(text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(savedByNotepad(text))) {
		raw = endian.LittleEndian.AppendUint16(raw, unit)
	}
	return string(raw)
}

func savedByNotepad(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const said = "<done>K-1</done>"
	for _, c := range []struct {
		name, text string
		args       []string
		// open and done are how the pass changes the file. Nothing else in it may change.
		open, done string
	}{
		{name: "TASK.md", text: "Descale\nthe 水壶.\n", args: []string{"--file"}},
		{name: "own.criteria.md", text: "<!-- mine -->\nPROMISE: CLEAN\n\n## criteria\n\n- 水壶: shines (command: `false`)\n", args: []string{"Descale", "--criteria"}},
		{name: "plan.yaml", args: []string{"--plan"}, text: "# mine\nLoop_Target: task.txt\n\nmode: refinement\ndesired_output: 水壶\ndesired_result: clean\n" +
			"progress_metric: {command: echo 1,}\nacceptance_threshold: \"9\"\nbudgets: {maximum_outer_iterations: \"20\"}\nrollback: \"true\"\n"},
		{name: "TODO.md", text: "# Mine\n\n- [ ] K-1: Descale\n\n- [ ] K-2: Rinse the 水壶\n", args: []string{"--queue"}, open: "[ ]", done: "[x]"},
		{name: "plan.md", args: []string{"--queue"}, open: "[ ]", done: "[x]",
			text: "# Mine\n\n### K-1: Descale\n- [ ] soak\n\n### K-2: Rinse\nThe 水壶.\n- [ ] pour\n\t- [ ] twice\n"},
		{name: "headings.md", args: []string{"--queue"},
			text: "# Mine\n\n### K-1: Descale\nStatus: todo\n\n### K-2: Rinse\nStatus: todo\n\nThe 水壶.\n"},
		{name: "tasks.yaml", args: []string{"--queue"}, open: "K-1\n", done: "K-1\n    completed: true\n",
			text: "# mine\nTasks:\n  - id: K-1\n    title: Descale\n\n  - id: K-2\n    title: Rinse the 水壶 # twice\n"},
		{name: "sprint-status.yaml", args: []string{"--queue"}, open: "review", done: "done",
			text: "at: {root}/x\ndevelopment_status:\n  epic-1: backlog\n  K-1: review # b\n\n  K-2-水壶: backlog\n"},
		{name: "issues.jsonl", args: []string{"--queue"}, text: `{"id":"K-1","title":"Descale","issue_type":"task"}` +
			"\n\n" + `{"id":"K-2","title":"Rinse the 水壶","status":"open"}` + "\n"},
		{name: "prd.json", args: []string{"--queue"}, open: `"false"`, done: `"true"`, text: "// mine\n{\"UserStories\": [\n" +
			"{\"ID\": \"K-1\", \"title\": \"Descale\", \"Passes\": \"false\"},\n\n{\"id\": \"K-2\", \"title\": \"Rinse the 水壶\", \"passes\": false,},\n]}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var prompts []string
			for _, save := range []func(string) string{strings.Clone, savedByNotepad, savedByPowerShell} {
				p := newProject(t)
				p.commit("task.txt", "Descale.")
				p.write(c.name, save(c.text))
				p.run(append(append([]string{"start", "--session", owner}, c.args...), c.name)...)
				p.write("work", "done")
				prompt := strings.ReplaceAll(p.stop(said).Reason, p.status().ID, "ID")
				if prompts = append(prompts, prompt); !strings.Contains(prompt, "水壶") || prompt != prompts[0] {
					t.Fatalf("the prompts are %q", prompts)
				}
				if want := save(strings.Replace(c.text, c.open, c.done, 1)); p.read(c.name) != want {
					t.Fatalf("the file is now %q", p.read(c.name))
				}
			}
		})
	}
}
