package queue

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

// Each of these takes about a second, and minutes if its parts search each other.
func TestNoReaderIsQuadratic(t *testing.T) {
	const count, limit = 20_000, 30 * time.Second
	// In a format, [1] is the line's number and [2] the one before.
	repeat := func(count int, format string) string {
		var all strings.Builder
		for i := range count {
			_, _ = fmt.Fprintf(&all, format, i+1, i)
		}
		return all.String()
	}
	const child = `{"id":"k%[1]d","dependencies":[{"type":"parent-child","depends_on_id":`
	links := repeat(count, `{"depends_on_id":"k%[1]d"},`)
	epic := `{"id":"e","issue_type":"epic","dependencies":[` + strings.TrimSuffix(links, ",") + "]}\n"
	for _, test := range []struct{ name, file, content, refusal string }{
		{"numbered sections", "q.md", "# TODO\n" + repeat(3*count, "## %[1]d. Lid\n- fit it\n"), ""},
		{"sections in sections", "q.md", "# TODO\n" + repeat(count, "## Lid\n### Hinge\n- fit %[1]d\n"), ""},
		{"a table", "q.md", "|Task|Status|\n|-|-|\n" + repeat(count, "|Lid %[1]d|todo|\n"), ""},
		{"a heading of numbers", "q.md", "## " + strings.Repeat("1. ", 10*count) + "Lid\n- [ ] fit it", ""},
		{"an epic that waits for its children", "q.jsonl", epic + repeat(count, child+`"e"}]}`+"\n"), ""},
		{"a chain of parents", "q.jsonl", repeat(count, child+`"k%[2]d"}]}`+"\n"), "nested in more than 100 issues"},
		{"YAML on one line", "q.yaml", "[" + repeat(count/2, "{id: k%[1]d, done: no},") + "]", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			root, source := save(t, test.file, test.content)
			began := time.Now()
			queue, err := Load(root, source)
			var marks []loop.Mark
			for _, item := range queue.Items {
				marks = append(marks, loop.Mark{Key: item.Key, Done: new(true)})
			}
			if err == nil {
				err = write(root, source, marks)
			}
			if (err != nil) != (test.refusal != "") || !strings.Contains(fmt.Sprint(err), test.refusal) {
				t.Errorf("got %v; want %q", err, test.refusal)
			}
			if took := time.Since(began); took > limit {
				t.Errorf("it took %v", took)
			}
		})
	}
}
