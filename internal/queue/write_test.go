package queue

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/yamldoc"
)

func write(root string, source loop.QueueSource, marks []loop.Mark) error {
	return Source{QueueSource: source, Root: root}.Write(marks)
}

func TestWrite(t *testing.T) {
	finish, reopen, unblock := loop.Mark{Done: new(true)}, loop.Mark{Done: new(false)}, loop.Mark{Unblock: true}
	note := loop.Mark{Note: "a <b> failed"}
	for _, test := range []struct {
		file          string
		mark          loop.Mark
		before, after string
	}{
		{"q.json", finish, "[ // c\r\n\t{\"id\":\"A\",  \"Passes\":\"False\",},]", "[ // c\r\n\t{\"id\":\"A\",  \"Passes\":\"True\",},]"},
		{"q.json", finish, `[{"id": "A", "passes": 0, "status": "TODO", "blocked": true}]`, `[{"id": "A", "passes": 1, "status": "DONE", "blocked": false}]`},
		{"q.json", finish, `[{"id": "A", "status": "wip"}, {"id": "B", "status": "completed"}]`, `[{"id": "A", "status": "completed"}, {"id": "B", "status": "completed"}]`},
		{"q.json", finish, `[{"id": "A", "passes": false, "status": "approved"}]`, `[{"id": "A", "passes": true, "status": "approved"}]`},
		{"q.json", finish, `[{"id": "A"}, {"id": "B", "complete": false}]`, `[{"id": "A", "complete": true}, {"id": "B", "complete": false}]`},
		{"q.json", finish, "[\n {\n  \"id\": \"A\"\n }\n]", "[\n {\n  \"id\": \"A\",\n  \"passes\": true\n }\n]"},
		{"q.json", reopen, `[{"id": "A", "passes": true, "status": "done"}, {"id": "B", "status": "todo"}]`, `[{"id": "A", "passes": false, "status": "todo"}, {"id": "B", "status": "todo"}]`},
		{"q.json", unblock, `[{"id": "A", "status": "Blocked", "blocked": true}]`, `[{"id": "A", "status": "Pending", "blocked": false}]`},
		{"q.json", unblock, `[{"id": "A", "blocked": "no key"}]`, `[{"id": "A", "blocked": false, "notes": "was blocked: no key"}]`},
		{"q.json", note, `[{"id": "A"}]`, `[{"id": "A", "notes": "a <b> failed"}]`},
		{"q.json", note, `[{"id": "A", "notes": ""}]`, `[{"id": "A", "notes": "a <b> failed"}]`},
		{"q.json", note, `[{"id": "A", "Notes": "caf\u00e9"}]`, `[{"id": "A", "Notes": "caf\u00e9\na <b> failed"}]`},
		{"q.json", note, `[{"id": "A", "notes": ["mine"]}]`, `[{"id": "A", "notes": ["mine", "a <b> failed"]}]`},
		{"q.json", note, `[{"id": "A", "notes": {"by": "me"}}]`, `[{"id": "A", "notes": {"by": "me", "notes": "a <b> failed"}}]`},
		{"q.json", finish, `["one"]`, `["one"]`},
		{"q.md", finish, "\uFEFF# T\r\n  - [ ] one  \r\n- [X] two", "\uFEFF# T\r\n  - [X] one  \r\n- [X] two"},
		{"q.md", finish, "\xFF\xFE[\x00]\x00 \x00a\x00", "\xFF\xFE[\x00x\x00]\x00 \x00a\x00"},
		{"q.md", finish, "\x1b[1m# T\x1b[0m\r\r\n\u200B\x1b[32m- [ ] a [b]\x1b[0m", "\x1b[1m# T\x1b[0m\r\r\n\u200B\x1b[32m- [x] a [b]\x1b[0m"},
		{"q.md", reopen, "- [\x1b[1mx\x1b[0m] one", "- [ ] one"},
		{"q.md", reopen, "- [x] one\n", "- [ ] one\n"},
		{"q.md", unblock, "- [!] one\n", "- [ ] one\n"},
		{"q.md", note, "- [ ] one\n", "- [ ] one\n"},
		{"q.md", finish, "### Task 1: A\n- [ ] a\n  - [~] b\n- [-] c\n## Manual\n- [ ] d", "### Task 1: A\n- [x] a\n  - [x] b\n- [-] c\n## Manual\n- [ ] d"},
		{"q.md", finish, "- [-] 1. A\n  - [ ] 1.1 a\n  - [ ]* 1.2 b\n", "- [x] 1. A\n  - [x] 1.1 a\n  - [ ]* 1.2 b\n"},
		{"q.md", reopen, "- [x] A\n  - [x] a\n- [x] B", "- [ ] A\n  - [ ] a\n- [x] B"},
		{"q.md", finish, "## Task 1: A\n## Task 2: B\n", "## Task 1: A\n## Task 2: B\n"},
		{"q.md", finish, "- [ ] Phase 1: A\n## Phase 1: A\n- [ ] a\n", "- [ ] Phase 1: A\n## Phase 1: A\n- [x] a\n"},
		{"q.md", finish, "|Task|Status|\r\n|-|-|\r\n| a\\|b Todo |  ⏳ Todo (soon)  |\r\n|c|✅ Done, 2 May|", "|Task|Status|\r\n|-|-|\r\n| a\\|b Todo |  ✅ Done (soon)  |\r\n|c|✅ Done, 2 May|"},
		{"q.md", finish, "|Task|Status|\n|-|-|\n|a|  |", "|Task|Status|\n|-|-|\n|a| Done |"},
		{"q.md", reopen, "|Task|Status|\n|-|-|\n|a|cc:完了 [ab1]", "|Task|Status|\n|-|-|\n|a|cc:TODO [ab1]"},
		{"q.md", finish, "\uFEFF---\r\ntodos:\r\n  - content: A\r\n    status: pending # c\r\n---\r\nstatus: pending", "\uFEFF---\r\ntodos:\r\n  - content: A\r\n    status: completed # c\r\n---\r\nstatus: pending"},
		{"q.md", reopen, "---\ntitle: Done\nstatus: 'Done'\ncreated_date: x\n---\n- [x] a", "---\ntitle: Done\nstatus: 'To Do'\ncreated_date: x\n---\n- [x] a"},
		{"q.jsonl", finish, `{"id": "A", "status": "open"}`, `{"id": "A", "status": "open"}`},
		{"q.yaml", finish, "# c\r\ntasks:\r\n  - title: é\r\n    completed: false # no\r\n", "# c\r\ntasks:\r\n  - title: é\r\n    completed: true # no\r\n"},
		{"q.yaml", finish, "tasks:\n- title: A\n- title: B\n", "tasks:\n- title: A\n  completed: true\n- title: B\n"},
		{"q.yaml", finish, "- title: >\n    A\n    a\n", "- completed: true\n  title: >\n    A\n    a\n"},
		{"q.yaml", finish, "tasks: [{title: é, done: false}, {title: B}]", "tasks: [{title: é, done: true}, {title: B}]"},
		{"q.yaml", finish, "tasks:\n- {title: A}", "tasks:\n- {completed: true, title: A}"},
		{"q.yaml", finish, "tasks:\n- title: A\n  status:\n", "tasks:\n- title: A\n  status: done\n"},
		{"q.yaml", reopen, "tasks:\n- title: A\n  status: 'done'\n- title: B\n  status: todo", "tasks:\n- title: A\n  status: 'todo'\n- title: B\n  status: todo"},
		{"q.yaml", finish, "- description: |\n    desc\n", "- completed: true\n  description: |\n    desc\n"},
		{"q.yaml", finish, "- title: A\n  done: # false\n    false\n", "- title: A\n  done: # false\n    true\n"},
		{"q.yaml", finish, "tasks: [{\n  title: A\n  }]", "tasks: [{\n  completed: true, title: A\n  }]"},
		{"q.yaml", finish, "[{\n \"title\": \"A\"\n}]", "[{\n \"completed\": true, \"title\": \"A\"\n}]"},
		{"q.yaml", unblock, "- title: A\n  blocked: no key\n", "- title: A\n  blocked: false # was: no key\n"},
		{"q.yaml", note, "tasks:\n- title: A\n", "tasks:\n- title: A\n"},
		{"q.yaml", finish, "at: {root}/x\ndevelopment_status:\n  epic-1: backlog\n  1-1-a: review # b\n", "at: {root}/x\ndevelopment_status:\n  epic-1: backlog\n  1-1-a: done # b\n"},
		{"q.yaml", reopen, "development_status:\n  1-1-done: done\n", "development_status:\n  1-1-done: in-progress\n"},
		{"q.yaml", finish, "development_status:\n  1-a:\n    by: me",
			"development_status:\n  1-a:\n    by: me\n    status: done"},
		{"q.txt", finish, "one\n", "one\n"},
	} {
		root, source := save(t, test.file, test.before)
		test.mark.Key = mustLoad(t, root, source).Items[0].Key
		// A second time changes nothing more.
		for range 2 {
			if err := write(root, source, []loop.Mark{test.mark, test.mark, {Key: "gone", Done: new(true)}}); err != nil {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(filepath.Join(root, test.file)); string(got) != test.after {
				t.Errorf("%q becomes\n%q; want\n%q", test.before, got, test.after)
			}
		}
	}
}

func TestABrokenFileIsNotWritten(t *testing.T) {
	const broken = `[{"id": "A", "passes": false}`
	root, source := save(t, "q.json", broken)
	err := write(root, source, []loop.Mark{{Key: "A", Done: new(true)}})
	if got, _ := os.ReadFile(filepath.Join(root, "q.json")); err == nil || string(got) != broken {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestYAMLThatAMarkWouldDamageIsNotWritten(t *testing.T) {
	for content, cause := range map[string]string{
		"- title: A\n  done: &no false\n  deploy: *no\n":          "cannot be changed in place",
		"- title: A\n#" + strings.Repeat("-", yamldoc.MaxSize-20): "past the 256 KB",
	} {
		root, source := save(t, "q.yaml", content)
		err := write(root, source, []loop.Mark{{Key: fingerprint("A"), Done: new(true)}})
		got, _ := os.ReadFile(filepath.Join(root, "q.yaml"))
		if !strings.Contains(fmt.Sprint(err), cause) || string(got) != content {
			t.Errorf("got %.80q, %v; want %s", got, err, cause)
		}
	}
}

// FuzzMarks checks that whatever can be read can be marked and reopened, and keeps its items and keys.
func FuzzMarks(f *testing.F) {
	samples, err := filepath.Glob("testdata/plans/*.json")
	if err != nil {
		f.Fatal(err)
	}
	for _, sample := range samples {
		content, _ := os.ReadFile(sample)
		f.Add(content, uint8(0))
	}
	names := []string{"q", "q.md", "q.yaml", "q.jsonl"}
	for _, plan := range plans {
		f.Add([]byte(plan.content), uint8(max(slices.Index(names, plan.file), 0)))
	}
	f.Add([]byte("- [ ] A-1: one\r\n  text\n```\n- [x] no\n```\n1. [-] two\n"), uint8(4))
	f.Add([]byte("one\ntwo"), uint8(0))
	f.Add([]byte("|Task|Status\n|0"), uint8(1))
	f.Add([]byte("d: &d {done: no}\ntasks:\n- <<: *d\n  title: |\n    A\n- {id: b, status: 'todo'} # c\n"), uint8(2))
	f.Fuzz(func(t *testing.T, raw []byte, kind uint8) {
		read := func(content []byte) (*list, error) {
			found := &list{}
			err := found.readFile(names[kind%4], content)
			found.assignKeys()
			return found, err
		}
		found, err := read(raw)
		if err != nil {
			return
		}
		first, err := found.link()
		if err != nil || !first.Markable || found.rewrite == nil {
			return
		}
		if len(first.Items) > 1 {
			// A mark for one item says nothing of the others. The rewrite below needs a reading of its own.
			one, _ := read(raw)
			index := int(kind/8) % len(first.Items)
			marked, err := one.rewrite([]placedMark{{Mark: loop.Mark{Done: new(true)}, index: index}})
			if err == nil {
				if one, err = read(marked); err != nil || len(one.entries) != len(first.Items) {
					t.Fatalf("%q became %q: %v", raw, marked, err)
				}
				for i, e := range one.entries {
					was := first.Items[i]
					if e.Key != was.Key || i != index && (e.Done != was.Done || e.Skipped != was.Skipped) {
						t.Fatalf("%q became %q, where item %d is %+v", raw, marked, i, e)
					}
				}
			}
		}
		for _, done := range []bool{true, false} {
			var marks []placedMark
			for i := range first.Items {
				marks = append(marks, placedMark{Mark: loop.Mark{Done: &done, Note: "note"}, index: i})
			}
			marked, err := found.rewrite(marks)
			if errors.Is(err, errNotInPlace) {
				return
			}
			if found, err = read(marked); err != nil || len(found.entries) != len(first.Items) {
				t.Fatalf("%q became %q: %v", raw, marked, err)
			}
			for i, e := range found.entries {
				if e.Done != done && !e.MarkInState || e.Key != first.Items[i].Key {
					t.Fatalf("%q became %q, where item %d is %+v", raw, marked, i, e)
				}
			}
		}
	})
}

func BenchmarkLoadAndMark(b *testing.B) {
	for _, size := range []int{100, 1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			stories := make([]string, size)
			for i := range stories {
				stories[i] = fmt.Sprintf(`{"id": "US-%d", "title": "Story %[1]d", "description": "As a cook, I want tea.", "priority": %[1]d,
					"acceptanceCriteria": ["Water boils", "Tests pass"], "dependsOn": ["US-%d"], "passes": false, "notes": ""}`, i, i+1)
			}
			root, source := save(b, "prd.json", `{"userStories": [`+strings.Join(stories, ",\n")+"]}")
			done := false
			for b.Loop() {
				done = !done
				if err := write(root, source, []loop.Mark{{Key: mustLoad(b, root, source).Items[0].Key, Done: &done}}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/story")
		})
	}
}
