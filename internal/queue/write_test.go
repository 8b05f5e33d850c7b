package queue

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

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
		{"q.md", reopen, "- [x] one\n", "- [ ] one\n"},
		{"q.md", unblock, "- [!] one\n", "- [ ] one\n"},
		{"q.md", note, "- [ ] one\n", "- [ ] one\n"},
		{"q.txt", finish, "one\n", "one\n"},
	} {
		root, source := save(t, test.file, test.before)
		test.mark.Key = mustLoad(t, root, source).Items[0].Key
		// A second time changes nothing more.
		for range 2 {
			if err := Write(root, source, []loop.Mark{test.mark, test.mark, {Key: "gone", Done: new(true)}}); err != nil {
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
	err := Write(root, source, []loop.Mark{{Key: "A", Done: new(true)}})
	if got, _ := os.ReadFile(filepath.Join(root, "q.json")); err == nil || string(got) != broken {
		t.Errorf("got %q, %v", got, err)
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
		f.Add(content)
	}
	f.Add([]byte("- [ ] A-1: one\r\n  text\n```\n- [x] no\n```\n1. [-] two\n"))
	f.Add([]byte("one\ntwo"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		found, err := parse("queue", raw)
		if err != nil {
			return
		}
		first, err := found.link()
		if err != nil || !first.Markable {
			return
		}
		for _, done := range []bool{true, false} {
			var marks []placedMark
			for i := range first.Items {
				marks = append(marks, placedMark{loop.Mark{Done: &done, Note: "note"}, i})
			}
			marked := found.rewrite(marks)
			if found, err = parse("queue", marked); err != nil || len(found.assignKeys()) != len(first.Items) {
				t.Fatalf("%q became %q: %v", raw, marked, err)
			}
			for i, e := range found.entries {
				if e.Done != done || e.Key != first.Items[i].Key {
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
				if err := Write(root, source, []loop.Mark{{Key: mustLoad(b, root, source).Items[0].Key, Done: &done}}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/story")
		})
	}
}
