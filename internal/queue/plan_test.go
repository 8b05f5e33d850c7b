package queue

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/prompt"
	"ralph-loop/internal/text"
)

// plans are model-written and model-labelled, in the shapes of public ones. said is part of what the user is told.
var plans = []struct{ name, file, content, want, said string }{
	{"stories", "q.md", "# PRD\n### US-001: Lid\nAs a cook.\n- [x] a\n- [x] b\n### US-002 - Spout\n- [x] a\n- [ ] b",
		"US-001=Lid done, US-002=Spout", "each story or task section"},
	{"stories with ids of their own", "q.md", "## Phase 1\n#### P1-01: Lid\n- [ ] a\n- [ ] b\n#### ~~P1-02: Tap~~ (Removed)\n- [ ] c",
		"P1-01=Lid, P1-02=Tap skipped", ""},
	{"stories headed in bold", "q.md", "**Story 1: Lid**\n- [ ] a\n- [ ] b\n\n**Story 2: Spout**\n- [x] a", "Story 1=Lid, Story 2=Spout done", ""},
	{"a story by its criteria", "q.md", "# P\n## Lid\nAcceptance criteria:\n- [ ] a\n## Spout\n### Acceptance Criteria\n- [x] b", "#1=Lid, #2=Spout done", ""},
	{"phases with criteria alone", "q.md", "# P\n## Phase 1: Lid\n### Success Criteria\n#### Automated\n- [x] a\n#### Manual Verification\n- [ ] b",
		"Phase 1=Lid done", `for you to do: "b"`},
	{"a title is no task", "q.md", "# Story 1.2: Lid\n## Tasks\n- [ ] cut\n- [ ] fit", "#1=cut, #2=fit", ""},
	{"groupings", "q.md", "## Phase 2\n- [ ] a\n- [ ] b\n## High priority\n- [ ] c\n## 3. Docs\n- [ ] 3.1 d", "#1=a, #2=b, #3=c, 3.1=d", ""},
	{"a grouping that is a box", "q.md", "- [ ] Phase 1: Body\n  - [x] a\n  - [ ] b", "#1=a done, #2=b", ""},
	{"spec-kit", "q.md", "### User Story 1 - Lid\n- [x] T001 a\n- [ ] T002 [P] b\n### User Story 1 in parallel\n- [P] tasks = apart",
		"T001=a done, T002=[P] b", "sections with no boxes"},
	{"numbers that start again", "q.md", "## A\n- [ ] 1.1 a\n## B\n- [ ] 1.1 b", "#1=1.1: a, #2=1.1: b", ""},
	{"parents", "q.md", "- [ ] A\n  - [x] a\n- [x] B\n\t- [ ] b\n- [ ] C\n - [ ] D\n- [ ] 5. E\n- [x] 5.1 e", "#1=A done, #2=B, #3=C, #4=D, #5=5. E done", ""},
	{"skipped and blocked children", "q.md", "- [ ] A\n  - [-] a\n- [ ] B\n  - [!] b\n  - [ ] c\n- [-] C\n  - [ ] d", "#1=A skipped, #2=B blocked, #3=C skipped", ""},
	{"Kiro", "q.md", "- [-] 1. A\n  - _Requirements: 1.1_\n- [x] 2. B\n  - [ ]* 2.1 b\n- [ ]* 3. C", "#1=1. A, #2=2. B done", `optional, and not done: "2.1 b", "3. C"`},
	{"Kiro in another language", "q.md", "- [-] 1. A\n  - _需求: 1.1, 2.3_", "#1=1. A", "in progress"},
	{"boxes that are no items", "q.md", "## Success criteria\n- [ ] a\n### Task 1: Lid\n- [x] b\n## Post-Completion\n- [ ] c\n## Out of scope\n- [ ] d",
		"Task 1=Lid done", `still unticked: "a"; for you to do: "c"; out of scope: "d"`},
	{"a heading that only starts alike", "q.md", "## Manual entry form\n- [ ] a\n## Docs\n- [ ] b", "#1=a, #2=b", ""},
	{"nothing but criteria", "q.md", "# Lid\n## Success criteria\n- [ ] a", "#1=a", "no task was found but criteria"},
	{"a list of the tasks", "q.md", "- [x] Task 1: Lid\n- [ ] Task 2: Tap\n## Task 1: Lid\nFit it.\n## Task 2: Tap\nDrill it.", "Task 1=Lid done, Task 2=Tap", ""},
	{"placeholders and struck lines", "q.md", "- [ ] None\n- [ ] ~~a~~\n- [ ] b", "#1=~~a~~ skipped, #2=b", ""},
	{"boxes in bold", "q.md", "## Phase 1\n1. **[x] a** now\n2. [ ] b", "#1=a now done, #2=b", ""},
	{"causes and notes", "q.md", "### Issue 1: Leak\n### Task 1: Lid\n- [ ] a\n### Task 2: Tap\n## Progress log\n### Task 1\n## Later (not in scope)\n- [ ] b",
		"Task 1=Lid, Task 2=Tap", `"Issue 1: Leak"`},
	{"a box above its heading", "q.md", "- [x] PRD-1: Lid\n## PRD-1: Lid\n- [ ] PRD-2: Tap\n\n## PRD-2: Tap\nDrill.", "PRD-1=Lid done, PRD-2=Tap", ""},
	{"spaces that do not break", "q.md", "###\u00a0Task\u00a01:\u00a0Lid\n- [ ] a\n- [ ] b", "Task 1=Lid", ""},
	{"colour codes", "q.md", "\x1b[32m- [ ] a\x1b[0m\n- [\x1b[1mx\x1b[0m] b\n\x1b[1m## Out of scope\x1b[0m\n- [ ] c", "#1=a, #2=b done", `out of scope: "c"`},
	{"colour codes and no boxes", "q.md", "## Task 1: A\n\x1b[32m## Task 2: B (done)\x1b[0m", "Task 1=A, Task 2=B done", ""},
	{"colour codes in plain text", "q.txt", "\x1b[1m# Soon\x1b[0m\n\x1b[32mUS-1: a\x1b[0m", "US-1=a", ""},
	{"characters of no width", "q.md", "- [ ] a\n\uFEFF- [ ] b\n\u200B- [ ] c", "#1=a, #2=b, #3=c", ""},
	{"underlined headings", "q.md", "Plan\n====\n\nTask 1: Lid\n---\n- [ ] a\n- [ ] b", "Task 1=Lid", ""},

	{"a roadmap", "q.md", "- [ ] **Phase\u00a01: A** - x\n- [ ] **Phase 1.1: B**\n- [ ] **Phase 11: C**\n## Phase 1: A\n- [x] a\n## Phase 1.1: B\nPlans: TBD\n## Phase 11: C\n- [ ] c\n" +
		"## Progress\n| Phase | Status |\n|-|-|\n| 1. A | Not started |", "#1=a done, Phase 1.1=B, #3=c", ""},
	{"numbered tasks", "q.md", "# P\n## Tasks\n### 1. A\n- [x] a\n- [x] b\n### 2. B\n- [ ] 2.1 c", "1=A done, 2.1=c", ""},
	{"a status column", "q.md", "| Task | What | Depends | Status |\n|-|-|-|-|\n| 1.1 | A | - | cc:完了 [ab1] |\n| US-2 | B | - | ⏳ |\n| US-3 | C | US-2, soon | **Blocked** |\n" +
		"## Risks\n| Risk | Status |\n|-|-|\n| Rust | Likely |", "1.1=A done, US-2=B, US-3=C blocked after US-2", "each row"},
	{"a table of the sections", "q.md", "| # | Task | Status |\n|-|-|-|\n| 1 | A | Done |\n| 2 | B | |\n## Task 1: A\n## Task 2: B\n## Success criteria\n- [ ] c", "Task 1=A done, Task 2=B", ""},
	{"Cursor", "q.md", "---\ntodos:\n  - {id: a, content: A, status: completed}\n  - {id: b, content: B, status: in_progress, dependencies: [a]}\n---\n## Step 1\n- [ ] c", "a=A done, b=B after a", "Cursor"},
	{"Backlog.md", "q.md", "---\nid: K-1\ntitle: A\nstatus: To Do\ndependencies: [K-0]\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 a", "K-1=A", "Backlog.md"},
	{"other front matter", "q.md", "---\nid: K-1\nstatus: draft\ntags:\n- t\n---\n- a\n- b", "#1=a, #2=b", ""},
	{"rules that are no front matter", "q.md", "---\n- a: now\n---\n- b", "#1=a: now, #2=b", ""},
	{"GSD", "q.md", "<task type=\"auto\">\n  <name>Task 1: A</name>\n</task>\n<task type=\"checkpoint:human-verify\">\n<name>Taste</name>\n</task>\n- [ ] It builds", "Task 1=A", `for you to do: "Taste"`},
	{"numbered sections", "q.md", "# P\n## Implementation order\n### 1. A\n### 2. B\n## Files\n| File |\n|-|\n| a |", "1=A, 2=B", ""},
	{"a title that starts with a number", "q.md", "# P\n## Phase 1\n### 1.1 3D models\n### 1.2 404 page", "1.1=3D models, 1.2=404 page", ""},
	{"sections with a status", "q.md", "# P\n## A\nStatus: Done\n## B\nStatus: Todo", "#1=A done, #2=B", ""},
	{"task headings", "q.md", "# P\n### Task 1: A (done)\n- x\n### Task 2: B\n**Status:** ✅ Complete (2 May)\n### Task 3: Mark it complete\n### Task 4: D - BLOCKED",
		"Task 1=A done, Task 2=B done, Task 3=Mark it complete, Task 4=D blocked", "marks are kept in the loop's state"},
	{"task headings and criteria", "q.md", "### Task 1: A\n### Task 2: B\n## Success Criteria\n- [ ] a", "Task 1=A, Task 2=B", "criteria of the whole plan"},
	{"stages", "q.md", "# P\n## Stage 1: A\nStatus: Complete\n## Stage 2: B\nStatus: Not Started\n## Notes\n- x", "Stage 1=A done, Stage 2=B", "are taken as its tasks"},
	{"status words in a list", "q.md", "## 1. Body\n- **Task:** Cast. **[COMPLETE]**\n  - Files: a\n- Cool ⏳", "#1=Task: Cast. done, #2=Cool", ""},
	{"a list with notes", "q.md", "## Soon\n- a\n  - detail\n## Notes\n- b", "#1=a", `notes: "b"`},

	{"gh", "q.json", `[{"id": "I_kw", "number": 312, "title": "A", "state": "CLOSED"}, {"number": 7, "title": "B", "body": ""}]`, "312=A done, 7=B", ""},
	{"groups", "q.json", `[{"id": "s"}, {"id": "c", "parallel_group": 2}, {"id": "a", "parallel_group": 1}, {"id": "b", "parallel_group": 1}]`,
		"s, c after s+a+b, a after s, b after s", "parallel_group"},
	{"ralphy", "q.yaml", "tasks:\n  - title: A\n    completed: true\n  - id: b\n    depends_on: [A]\n  - title: 'true'", "#1=A done, b after " + fingerprint("A") + ", #3=true", "YAML"},
	{"BMAD", "q.yaml", "development_status:\n  epic-1: done\n  1-1-a: done\n  1-2-b: review\n  epic-1-retrospective: optional\n  epic-2: backlog\n  2-1-c: ready-for-dev",
		"1-1-a done, 1-2-b after 1-1-a, 2-1-c", "retrospectives"},
	{"JSON Lines by content", "q", "{\"id\": \"a\", \"status\": \"closed\"}\r\n\r\n{\"id\": \"b\"}\r\n", "a done, b", "JSON Lines"},
	{"Beads", "q.jsonl", `{"id": "e", "issue_type": "epic", "dependencies": [{"depends_on_id": "a", "type": "blocks"}, {"depends_on_id": "e.1", "type": "blocks"}]}
		{"id": "a", "dependencies": [{"depends_on_id": "z", "type": "related"}, {"depends_on_id": "gone", "type": "blocks"}]}
		{"id": "e.1", "dependencies": [{"depends_on_id": "e", "type": "parent-child"}]}
		{"id": "e.2", "dependencies": [{"depends_on_id": "e", "type": "parent-child"}]}
		{"id": "gone", "status": "tombstone"}
		{"_type": "memory", "key": "m"}
		{"id": "z", "dependencies": [{"depends_on_id": "e", "type": "blocks"}]}`,
		"a, e.1 after a, e.2 after a, z after e.1+e.2", `deleted: "gone"; not work: "m"; epics`},
}

func TestPlans(t *testing.T) {
	for _, plan := range plans {
		t.Run(plan.name, func(t *testing.T) {
			lf := text.WithLF(plan.content)
			for _, content := range []string{plan.content, "\uFEFF" + strings.ReplaceAll(lf, "\n", "\r\n") + "\r\n"} {
				queue := load(t, plan.file, content)
				if got := summary(queue); got != plan.want {
					t.Errorf("got %s; want %s", got, plan.want)
				}
				said := append([]string{queue.Reading}, queue.Warnings...)
				for _, left := range queue.LeftOut {
					said = append(said, left.String())
				}
				if got := strings.Join(said, "; "); !strings.Contains(got, plan.said) {
					t.Errorf("it says %q; want %q", got, plan.said)
				}
			}
		})
	}
}

func TestWhatAnItemTellsTheAgent(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"q.md", "# Kettle\n## Phase 1\n**Lid:**\n- [ ] cut\n\nUse brass.\n\n```sh\n# a comment\n  make\n```\n\n**Tap:**\n- [ ] drill",
			"#1: cut\nUnder: Kettle > Phase 1 > Lid\nUse brass.\n\n```sh\n# a comment\n  make\n```\n\nWhen it is done, mark it in q.md."},
		{"q.md", "- [ ] Lid\n  - [x] cut\n  - [ ]* test\n    - twice\n  - [ ] fit", "#1: Lid\n- [x] cut\n- [ ] fit\n\nWhen it is done, mark it in q.md: tick each"},
		{"q.md", "### US-1: Lid\nAs a cook.\n**Acceptance Criteria:**\n- [ ] It shuts\n\n---\n", "As a cook.\n**Acceptance Criteria:**\n- [ ] It shuts\n\nWhen"},
		{"q.md", "### US-1: Lid\n" + strings.Repeat("Long.\n", 2000) + "Acceptance:\n- [ ] It shuts", "the item starts on line 1.\nAcceptance criteria:\n- It shuts"},
		{"q.md", "## Task 1: Lid\n## Success criteria\n- [ ] It boils", "must meet:\n- It boils\n\nOnly this item:\nTask 1: Lid\n\nWhen it is done, say <done>Task 1</done>."},
		{"q.md", "# Kettle\nUse only brass.\n## Phase 1\n- [ ] cut", "About the whole plan:\nUse only brass.\n\nOnly"},
		{"q.md", "| ID | Task | DoD | Status |\n|-|-|-|-|\n| K-1 | Lid | It shuts | 🔲 TODO |\n| K-2 | Tap | | ✅ DONE |", "K-1: Lid\nDoD: It shuts\n\nWhen it is done, mark it in q.md with `✅ DONE`."},
		{"q.json", `[{"number": 7, "title": "Lid", "body": "It leaks."}]`, "7: Lid\nIt leaks."},
		{"q.yaml", "tasks:\n- title: Lid\n  files: [a, b]", "Files: a, b\n\nWhen it is done, mark it in q.yaml with `completed: true`."},
		{"q.json", `{"description": "No plastic.", "tasks": [{"id": 1, "subtasks": [{"title": "Cut", "status": "done"}, {"title": "Hinge", "details": "Brass", "status": "pending"}]}]}`,
			"No plastic.\n\nOnly this item:\n1\nAcceptance criteria:\n- [x] Cut\n- [ ] Hinge: Brass"},
	} {
		root, source := save(t, test.file, test.content)
		queue := mustLoad(t, root, source)
		got := prompt.For(loop.State{Terms: loop.Terms{Queue: &source}}, prompt.Material{Item: &queue.Items[0], Queue: queue})
		if !strings.Contains(got, test.want) {
			t.Errorf("the prompt lacks %q:\n%s", test.want, got)
		}
	}
}

// begin starts a loop on a file, some time after the file was written.
func begin(t *testing.T, name, content string) Source {
	t.Helper()
	root, source := save(t, name, content)
	s := loop.State{Terms: loop.Terms{Queue: &source}, Clock: loop.Clock{Started: time.Now().Add(-time.Hour)}}
	s.Work.Begin(mustLoad(t, root, source), true)
	return Of(root, s)
}

func TestReopeningLeavesEarlierTicks(t *testing.T) {
	source := begin(t, "q.md", "- [ ] Lid\n  - [x] cut it\n  - [ ] fit it\n")
	path := filepath.Join(source.Root, "q.md")
	if err := os.WriteFile(path, []byte("- [x] Lid (done)\n  - [x] cut it\n  - [x] fitted it, with brass\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	err := source.Write([]loop.Mark{{Key: source.known.Items[0].Key, Done: new(false)}})
	if got, _ := os.ReadFile(path); err != nil || string(got) != "- [ ] Lid (done)\n  - [x] cut it\n  - [ ] fitted it, with brass\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAMovedPlanIsFound(t *testing.T) {
	const open, finished = "- [ ] Fit the lid\n- [ ] Paint it\n", "- [x] Fit the lid (brass)\n- [x] Paint it\n"
	type file struct {
		name, content string
		old           bool
	}
	for _, test := range []struct {
		want  string
		files []file
	}{
		{"completed/plan.md", []file{{"completed/plan.md", finished, false}, {"completed/other.md", "- [x] Drill", false}}},
		{"docs/2026-plan.md", []file{{"docs/2026-plan.md", finished, false}}},
		{"archive/lid/tasks.md", []file{{"archive/lid/tasks.md", finished, false}}},
		{"later/plan.md", []file{{"later/plan.md", open, true}}},
		{"plan.md", []file{{"completed/plan.md", finished, true}}},
		{"plan.md", []file{{"a/plan.md", finished, false}, {"b/plan.md", open, false}}},
		{"plan.md", []file{{"other/plan.md", finished, false}, {"other/.git", "gitdir: x", false}}},
	} {
		source := begin(t, "plan.md", open)
		err := os.Remove(filepath.Join(source.Root, "plan.md"))
		for _, f := range test.files {
			path := filepath.Join(source.Root, f.name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(f.content), 0o644))
			if before := source.since.Add(-time.Hour); f.old {
				err = errors.Join(err, os.Chtimes(path, before, before))
			}
		}
		if got := source.Locate(); err != nil || got != test.want {
			t.Errorf("among %v it finds %s, %v; want %s", test.files, got, err, test.want)
		}
	}
}
