package migrate

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
)

// oldItems makes records from titles. One that starts with "x " is done, and "ID: title" has an id.
func oldItems(titles ...string) (records []loop.ItemState) {
	for i, title := range titles {
		record := loop.ItemState{Key: fmt.Sprint("~old", i), ID: fmt.Sprint("#", i+1)}
		record.Title, record.Done = strings.CutPrefix(title, "x ")
		if id, rest, found := strings.Cut(record.Title, ": "); found {
			record.Key, record.ID, record.Title = id, "", rest
		}
		records = append(records, record)
	}
	return records
}

func TestItemsKeepTheirProgress(t *testing.T) {
	const nested = "- [x] body\n  - [x] cast\n- [ ] lid\n  - [x] cut\n  - [ ] fit\n## Manual\n- [ ] taste\n"
	boxes := []string{"x body", "x cast", "lid", "x cut", "fit", "taste"}
	long := strings.Repeat("very ", 12)
	for _, test := range []struct {
		name, file, content string
		old                 []string
		share               []string
		want                string
	}{
		{"nested boxes", "p.md", nested, boxes, nil, "#1 body done; #2 lid pending"},
		{"a box that was deleted", "p.md", "- [x] 1.1 cast\n", []string{"x 1.1 cast", "fit"}, nil, "1.1 cast done; #2 fit pending gone"},
		{"namesakes", "p.md", "## Task 1: A\n- [x] test\n## Task 2: B\n- [ ] test\n", []string{"x test", "test"}, nil,
			"Task 1 A done; Task 2 B pending"},
		{"a tick that was not judged", "p.md", "- [x] T001 cast\n", []string{"T001 cast"}, nil, "T001 cast done unjudged"},
		{"ids in a list of lines", "p.txt", "T001 cast\nT002 " + long + "long\n", []string{"T001 cast", "x T002 " + long[:55] + "…"}, nil,
			"T001 cast pending; T002 " + long + "long done"},
		{"bullets under headings", "p.md", "## Task 1: A\n- cast\n- " + long + "long\n", []string{"x cast", long + "…"}, nil,
			"#1 cast done; #2 " + long + "long pending"},
		{"a share of a task", "p.md", nested, []string{"x cut"}, []string{"~old0"}, "#1 cut done"},
		{"a share of a flat list", "p.md", "- [ ] T001 cast\n- [ ] T002 fit\n", []string{"T002 fit"}, []string{"~old0"}, "T002 fit pending"},
		{"a list's own flag", "p.json", `[{"id": "A", "shipped_ok": false}, {"id": "B", "shipped_ok": false}]`, []string{"x A: A", "B: B"}, nil,
			"A A done; B B pending"},
		{"a story that the user reopened", "p.json", `[{"id": "A", "passes": false}]`, []string{"x A: A"}, nil, "A A pending"},
	} {
		old := loop.State{Status: loop.Paused, Work: loop.Work{Items: oldItems(test.old...)}}
		old.Terms.Queue = &loop.QueueSource{File: test.file, Share: test.share}
		p, s := convert(t, old, map[string]string{"project/" + test.file: test.content})
		now, err := queue.Of(p.Root, s).Load()
		must(t, err)
		var got []string
		for _, entry := range s.Work.Board(now) {
			text := fmt.Sprint(entry.ID, " ", entry.Title, " ", entry.Standing)
			if entry.Vanished {
				text += " gone"
			}
			if ticked := s.Work.Ticked(now); len(ticked) > 0 && ticked[0] == entry.Key {
				text += " unjudged"
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "; "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestItemsThatRelease020GuessedAreKept(t *testing.T) {
	for content, wantsCopy := range map[string]bool{
		"# P\n## Completed\n### A-1: cast\n## Ideas\nSome text.\n- A-2: fit":        true,
		"- [x] A-1: cast\n- [ ] A-2: fit\n## Phase 9\nA new loop would be refused.": false,
	} {
		old := loop.State{ID: "1", Status: loop.Paused, Work: loop.Work{Items: oldItems("x A-1: cast", "A-2: fit")}}
		old.Terms.Queue = &loop.QueueSource{File: "p.md"}
		record, err := json.Marshal(old)
		must(t, err)
		record, err = sjson.SetBytes(record, "terms.queue.structured", true)
		must(t, err)
		dir := t.TempDir()
		put(t, filepath.Join(dir, "project/p.md"), content)
		s, err := projectIn(dir).Convert(record)
		must(t, err)
		now, err := queue.Of(projectIn(dir).Root, s).Load()
		must(t, err)
		board := s.Work.Board(now)
		got := fmt.Sprint(board.IDs(loop.Done), board.IDs(loop.Pending), len(now.Items))
		if got != "[A-1] [A-2] 2" || (s.Terms.Queue.File == "") != wantsCopy {
			t.Errorf("%q: got %s from %+v", content, got, s.Terms.Queue)
		}
	}
}
