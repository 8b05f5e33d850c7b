package state

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const (
	officialCases = "testdata/official-state"
	officialFile  = "---\nactive: true\niteration: 4\nmax_iterations: 20\ncompletion_promise: \"CLEAN\"\n---\n\nDescale the kettle.\n"
)

func importOfficial(t *testing.T, content string) (*loop.State, error) {
	store := At(t.TempDir())
	put(t, filepath.Join(store.Root, OfficialName), content)
	return store.Official(time.Now())
}

func TestTheOfficialPluginsFiles(t *testing.T) {
	tasks := map[string]string{
		"unlimited-null-promise.md":       "Keep improving the kettle.",
		"empty-session-symbol-promise.md": "检查水壶，完成后回答 ++ready++",
		"owned-two-word-promise.md":       "Fit the lid, then say LID FITS.",
		"flag-as-task.md":                 "--file TASK.md",
		"tag-in-task-null-promise.md":     "When the list is empty print <promise>DONE</promise>.",
		"literal-backslash-n.md":          `First descale.\n\nThen rinse.`,
		"block-scalar-prompt.md":          "Descale the kettle.",
	}
	read := func(name string) string {
		return text.WithLF(string(contentOf(t, filepath.Join(officialCases, name))))
	}
	rows := strings.Split(strings.TrimSpace(read("expected.tsv")), "\n")[1:]
	if len(rows) != len(tasks) {
		t.Fatalf("there are %d cases and %d tasks", len(rows), len(tasks))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		name, limit, promise := cells[0], cells[3], strings.TrimPrefix(cells[4], "-")
		underWay, _ := strconv.Atoi(cells[2])
		for saving, save := range savings() {
			t.Run(name+", "+saving, func(t *testing.T) {
				s, err := importOfficial(t, save(read(name)))
				if err != nil || s.Status != loop.Paused || s.Pass != max(underWay-1, 0) || strconv.Itoa(s.Limit.Max) != limit ||
					s.Terms.Promise != promise || s.Terms.Task != tasks[name] {
					t.Fatalf("got %+v, %v", s, err)
				}
			})
		}
	}
}

func TestOfficialFilesEditedByHand(t *testing.T) {
	for _, c := range []struct{ old, with, promise string }{
		{"20", `"20"`, "CLEAN"},
		{"20", "20  # enough", "CLEAN"},
		{"20", "20\nMax_Iterations: '20'", "CLEAN"},
		{"20", "20\n\n# max_iterations: 5\n", "CLEAN"},
		{"max_iterations", "maxIterations", "CLEAN"},
		{"max_iterations:", `"max_iterations" :`, "CLEAN"},
		{"---\nactive", "\n\n--- \nactive", "CLEAN"},
		{`"CLEAN"`, "CLEAN", "CLEAN"},
		{`"CLEAN"`, `"CLEAN" # or "SHINY"`, "CLEAN"},
		{`"CLEAN"`, `"PR #12 MERGED"`, "PR #12 MERGED"},
		{`"CLEAN"`, `"SAY "HI""`, `SAY "HI"`},
		{`"CLEAN"`, `"null"`, "null"},
		{`"CLEAN"`, "Null # none", ""},
		{`"CLEAN"`, "~", ""},
	} {
		s, err := importOfficial(t, edited(officialFile, c.old, c.with))
		if err != nil || s.Pass != 3 || s.Limit.Max != 20 || s.Terms.Promise != c.promise || s.Terms.Task != "Descale the kettle." {
			t.Errorf("%q: got %+v, %v", c.with, s, err)
		}
	}
}

func TestAmbiguousOfficialFiles(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{"20", "$MAX_ITERATIONS", `line 4: max_iterations is "$MAX_ITERATIONS", which is an unexpanded variable`},
		{"20", "-1", `line 4: max_iterations is "-1", which is not a number`},
		{"20", "", `line 4: max_iterations is "", which is not a number`},
		{"20", "20\nmaxIterations: 5", "line 5: maxIterations disagrees with line 4"},
		{`"CLEAN"`, "$COMPLETION_PROMISE_YAML", "line 5: completion_promise is"},
		{"---\n\n", "", "between two lines of ---"},
		{"---\nactive", "active", "line 1: the file does not begin with front matter"},
		{"Descale the kettle.", "", "there is no task"},
	} {
		if _, err := importOfficial(t, edited(officialFile, c.old, c.with)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: want %q, got %v", c.with, c.want, err)
		}
	}
}

func FuzzOfficial(f *testing.F) {
	names, _ := filepath.Glob(officialCases + "/*.md")
	for _, name := range names {
		f.Add(string(contentOf(f, name)))
	}
	f.Fuzz(func(t *testing.T, content string) {
		s, err := parseOfficial(content, time.Time{})
		if err != nil {
			if fault, located := errors.AsType[*text.LineError](err); !located || fault.Line > strings.Count(text.WithLF(content), "\n")+1 {
				t.Fatalf("the error names no line of the file: %v", err)
			}
		} else if s.Status != loop.Paused || s.Terms.Task == "" || s.Pass < 0 || s.Limit.Max < 0 || len(s.Commands()) > 0 {
			t.Fatalf("got %+v", s)
		}
	})
}
