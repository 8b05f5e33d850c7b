package queue

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/text"

	"ralph-loop/internal/loop"
)

// save writes a queue into a new folder.
func save(t testing.TB, name, content string) (string, loop.QueueSource) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return root, loop.QueueSource{File: name}
}

func mustLoad(t testing.TB, root string, source loop.QueueSource) loop.Queue {
	t.Helper()
	queue, err := Load(root, source)
	if err != nil {
		t.Fatal(err)
	}
	return queue
}

func load(t *testing.T, name, content string) loop.Queue {
	t.Helper()
	root, source := save(t, name, content)
	return mustLoad(t, root, source)
}

// The files and their labels are model-written, in the shapes of public PRDs.
func TestShapesOfPRD(t *testing.T) {
	table, err := os.ReadFile("testdata/plans/expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for row := range text.Lines(string(table)) {
		if row.Number == 1 {
			continue
		}
		want := strings.Split(row.Text, "\t")
		got := "ERROR ERROR -"
		if queue, err := Load("testdata/plans", loop.QueueSource{File: want[0]}); err == nil {
			board, next := loop.NewBoard(queue), "-"
			if item := board.Next(); item != nil {
				next = item.ID
			}
			got = fmt.Sprint(len(board), len(board)-len(board.IDs(loop.Done)), " ", next)
		}
		if got != strings.Join(want[1:4], " ") {
			t.Errorf("%s: got %s; want %s", want[0], got, want[1:4])
		}
	}
}

// summary shows each item as ID=title, with its marks and dependencies.
func summary(queue loop.Queue) string {
	var items []string
	for _, item := range queue.Items {
		text := strings.TrimSuffix(item.ID+"="+item.Title, "="+item.ID)
		for i, marked := range []bool{item.Done, item.Skipped, item.Blocked} {
			if marked {
				text += []string{" done", " skipped", " blocked"}[i]
			}
		}
		if item.Cause != "" {
			text += "(" + item.Cause + ")"
		}
		if item.DependsOn != nil {
			text += " after " + strings.Join(item.DependsOn, "+")
		}
		items = append(items, text)
	}
	return strings.Join(items, ", ")
}

func TestLoad(t *testing.T) {
	for _, test := range []struct{ name, file, content, want, warning string }{
		{"any spelling", "q.json", "\uFEFF{// c\r\n\"User_Stories\": [{\"ID\": 1.10, \"Passes\": \"True\",},]}", "1.10 done", ""},
		{"bare text", "q.json", `["one", "two"]`, "#1=one, #2=two", ""},
		{"keyed by id", "q.json", `{"tasks": {"A": {"done": true}, "B": {"deps": "a"}}}`, "A done, B after A", ""},
		{"wrapped", "q.json", `{"features": ["prose"], "prd": {"stories": [{"id": "A"}]}}`, "A", ""},
		{"marks beat names", "q.json", `{"userStories": [{"story": "As a cook"}], "tasks": [{"id": "A", "done": false}]}`, "A", ""},
		{"an odd name", "q.json", `{"bugs": [{"id": "A", "passes": false}]}`, "A", ""},
		{"a second list", "q.json", `{"bugs": [{"id": "B", "passes": false}], "tasks": [{"id": "A", "passes": false}]}`, "A", `"bugs" is not part`},
		{"sibling lists", "q.json", `{"one": {"tasks": [{"id": "A"}]}, "two": {"tasks": [{"id": "B"}]}}`, "A, B", ""},
		{"subtasks", "q.json", `{"stories": [{"id": "A", "passes": false, "tasks": [{"id": "a", "done": true}]}]}`, "A", ""},
		{"phases in order", "q.json", `{"phases": [{"id": "P", "status": "done", "tasks": [{"id": "A"}, {"id": "B"}]},
			{"id": "Q", "dependsOn": ["P"], "tasks": [{"id": "C"}]}, {"id": "R", "tasks": []}]}`, "A, B, C after A+B", ""},
		{"no items yet", "q.json", `{"userStories": []}`, "", ""},
		{"a date is no mark", "q.json", `[{"id": "A", "status": "Completed", "completed": "2026-01-02"}]`, "A done", ""},
		{"contradiction", "q.json", `[{"id": "A", "passes": true, "status": "todo"}]`, "A", "contradictory marks"},
		{"passed by skipping", "q.json", `[{"id": "A", "passes": true, "status": "skipped"}]`, "A skipped", "contradictory marks"},
		{"unknown priority", "q.json", `[{"id": "A", "priority": "soon"}]`, "A", "unknown priority"},
		{"causes", "q.json", `[{"id": "A", "blocked": "no key"}, {"id": "B", "skip": true, "skipReason": "later"}]`, "A blocked(no key), B skipped(later)", ""},
		{"cycle", "q.json", `[{"id": "A", "dependsOn": ["B"]}, {"id": "B", "blockedBy": [{"id": "A"}]}]`, "A after B, B after A", "cycle: A -> B -> A"},
		{"unknown id", "q.json", `[{"id": "A", "dependencies": ["Z", "none"]}]`, "A after Z", "Z, an unknown id"},
		{"duplicate id", "q.json", `[{"id": "A"}, {"id": "A"}]`, "A, A", "duplicate id A"},
		{"checklist", "q.md", "# Plan\r\n- [x] one\r\n* [ ] **T-2**: two\r\n1. [-] three\r\n- [!] four\r\n- [x](link)\r\n- prose\r\n",
			"#1=one done, T-2=two, #3=three skipped, #4=four blocked", ""},
		{"examples in a checklist", "q.md", "````md\n```\n- [ ] no\n````\n<!--\n- [ ] no\n-->\n- [ ] yes\n```\n{\n```", "#1=yes", ""},
		{"code in a list", "q.md", "- ~~~ a~b\n  - [ ] no\n  ```\n  ~~~\n-[ ] yes <!-- 1 -->", "#1=yes <!-- 1 -->", ""},
		{"odd boxes", "q.md", "-\u00a0[ ] one\n- [o] two\n- [1] a footnote", "#1=one, #2=two", ""},
		{"boxes with no bullet", "TODO", "[ ] one\n[X] two", "#1=one, #2=two done", ""},
		{"plain text", "q.txt", "# note\n\n[api] one\r#12 two\n- UTF-8 names\n", "#1=[api] one, #2=#12 two, #3=UTF-8 names", ""},
		{"a Markdown list", "q.md", "Intro\n\n1. one\n2. two\n\nOutro", "#1=one, #2=two", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			queue := load(t, test.file, test.content)
			if got := summary(queue); got != test.want {
				t.Errorf("got %s; want %s", got, test.want)
			}
			if got := strings.Join(queue.Warnings, "\n"); !strings.Contains(got, test.warning) || test.warning == "" && got != "" {
				t.Errorf("the warnings are %q; want %q", got, test.warning)
			}
		})
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"q.json", "- [ ] one", "line 1: expected a JSON value"},
		{"q.json", `{"title": "x"}`, "line 1: no story list"},
		{"q.json", "[{\"id\": \"A\", \"passes\": false,\n\"Passes\": true}]", "line 2: duplicate key"},
		{"q.json", "{\"tasks\": [{\"id\": \"A\"}],\n\"tasks\": []}", "line 2: duplicate key"},
		{"q.json", "[\n{\"id\": \"A\", \"passes\": \"$DONE\"}]", `line 2: "passes" must be true or false`},
		{"q.json", "[{\"id\": \"A\"},\nnull]", "line 2: an item must be"},
		{"q.json", `[{"passes": false}]`, "line 1: an item has no"},
		{"q.txt", `{"stories": [{"id": "A"`, "line 1: the JSON is truncated"},
		{"q.txt", "[\n  {", "line 2: the JSON is truncated"},
		{"q.txt", "/srv/prd.json\n{\"stories\": []}", "line 1: expected a JSON value"},
		{"q.txt", "\"stories\": [\n]}", "line 1: expected nothing more"},
		{"q.md", "```json\n{\n}\n```", "line 1: expected a JSON value"},
		{"q.md", "- [x] one\n```\n- [ ] two", "line 2: this is never closed"},
		{"q.md", "- [x] one\n<<<<<<< HEAD\n- [ ] two", "line 2: a merge conflict"},
		{"q.txt", "\n", "line 1: it has no items"},
		{"q.yaml", "mode: batch", "line 1: this is a loop plan"},
		{"q.yaml", "tasks:\n\t- a: [", "line 2: not valid YAML"},
		{"q.yaml", "name: kettle", `no story list was found; put the items under "tasks:"`},
		{"q.jsonl", "{\"id\": \"A\"}\n{\"id\":", "line 2: in JSON Lines each line"},
	} {
		if _, err := Load(save(t, test.file, test.content)); err == nil || !strings.HasPrefix(err.Error(), test.file+": "+test.want) {
			t.Errorf("%q gives %v; want %s", test.content, err, test.want)
		}
	}
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	const table = "| Task | Status |\n|-|-|\n"
	for _, test := range []struct{ file, content, want string }{
		{"q.json", `[{"id": "A", "status": "doen"}]`, `A has the status "doen"`},
		{"q.json", `[{"name": "A", "shipped": true, "optional": true}]`, `"shipped" may be the done mark`},
		{"q.yaml", "development_status:\n  1-a: baked", `1-a has the status "baked"`},
		{"q.md", "---\ntodos:\n- {id: a, content: A, status: baked}\n---", `a has the status "baked"`},
		{"q.md", "---\ntodos:\n- content: a: b\n---", "line 3: not valid YAML"},
		{"q.md", table + "| Lid | ✅ In scope |", "line 3: the row has no status that we know"},
		{"q.md", table + "| `a|b` | Done |", "line 3: the row has no status that we know"},
		{"q.md", table + "| Lid | Done |\n\n| Feature | Status |\n|-|-|\n| Tea | Todo |", "line 7: this table lists another kind"},
		{"q.md", table + "| Lid | Todo |\n## Work\n- [ ] Tap", "line 3: there are open tasks in this table"},
		{"q.md", "# Plan\n| Part | Status |\n|-|-|\n| Lid | ✅ |\n## Notes\n- brass", "this is a document"},
		{"q.md", "# Kettle\n## Design\nIt is round.\n- brass\n## Risks\n- rust", "this is a document"},
		{"q.md", "# Kettle\n## 1. Goals\n- tea\n## 2. Risks\n- rust", "this is a document"},
		{"q.md", "# Plan\n| Lid | done |\n## Phase 1\n## Phase 2", `line 2: "| Lid | done |" may mark`},
		{"q.md", "## Task 1: A (done, but for the docs)\n## Task 2: B", "line 1: \"## Task 1: A (done"},
		{"q.md", "## Task 1: A\nStatus: Half baked", "line 2: the status is none that we know"},
		{"q.md", "# P\nStatus: Implemented\n## Task 1: A", "line 1: this is said to be done"},
		{"q.md", "### Task 1: Lid ✅\n- [ ] a", "line 1: this is said to be done"},
		{"q.md", "# P\n## How it boils\n### Step 1: Heat\n### Step 2: Steam", `line 3: "### Step 1: Heat" may be a task`},
		{"q.md", "# P\n## Why\n## Flow\n## Step 1: Pay\n## Step 2: Match\n## Risks\n## Keys", `line 4: "## Step 1: Pay" may be a task`},
		{"q.md", "## Phase 1: A ✓ check this first\n## Phase 2: B", "line 1: the sign in"},
		{"q.md", "# P\nStatus: Implemented\n## Phase 1: A ✅\n## Phase 2: B", "line 1: this is said to be done"},
		{"q.md", "## Plan\n### Gate 1: A\n- [ ] a\n## Status\n### Gate 1: A\n- [ ] begun", "line 5: Gate 1 has boxes here"},
		{"q.md", "## Phase 1: A\n## Phase 2: B\n## Completion notes", `line 3: "## Completion notes" may mark`},
		{"q.md", "## Task 1: <title>", `line 1: "## Task 1: <title>" is a template`},
		{"q.md", "## Story 1: A\n## Issue 1: B", "line 2: either"},
		{"q.md", "## Task 1: A\n## To test\n- [ ] a", `line 1: "## Task 1: A" has no box`},
		{"q.md", "## Phase 1\n- [x] a\n## Phase 2\n1. c", `line 3: "## Phase 2" reads as work`},
		{"q.md", "## Tried\n- [x] a\n## Work\n1. b ✅\n2. c 🔲", `line 5: "2. c 🔲" reads as open work`},
		{"q.md", "# P\n## Why\n## What\n## How\n## Testing\n- [ ] a", "line 6: the marks here may not be"},
		{"q.md", "- [x] Phase 1: A\n## Phase 1: A\n- [ ] a", "line 1: Phase 1 is marked done, but has open work"},
		{"q.md", "## Task 1: A\n- [ ] a\n```\n## Task 2: B\n- [ ] b\n```", "line 4: Task 2 is inside the code block"},
		{"q.md", "<task>\n<name>A</name>\n<task>\n</task>", "line 1: the task has no <name>, or is never closed"},
		{"q.txt", "x 2026-01-02 lid\ntap", `line 1: "x 2026-01-02 lid" may mark`},
		{"q.txt", "Soon:\nlid", `line 1: "Soon:" reads as a heading`},
		{"q.csv", "task,status\nlid,todo", "we have no reader for .csv files"},
	} {
		_, err := Load(save(t, test.file, test.content))
		if !errors.Is(err, ErrUnclear) || !strings.HasPrefix(err.Error(), test.file+": "+test.want) ||
			!strings.Contains(err.Error(), "/loop-plan "+test.file) {
			t.Errorf("%q gives %v; want %s", test.content, err, test.want)
		}
	}
}

func TestPrioritiesSortInOrder(t *testing.T) {
	previous := -2.0
	for _, text := range []string{"-1", "Critical", "p1", "1.5", "medium", "3 - low", "10", ""} {
		priority, known := priorityOf(text)
		if !known || priority <= previous {
			t.Errorf("%q is %v, after %v", text, priority, previous)
		}
		previous = priority
	}
}

func TestOnlyCommandsAreRun(t *testing.T) {
	queue := load(t, "q.json", `{
		"qualityGates": ["npm run lint", "make check passes", "All tests green", {"name": "types", "command": "checker src"}],
		"devCommand": "npm start",
		"tasks": [{"id": "A", "verifyCommand": "mytool check", "testCommand": "N/A", "validationCommands": ["Open the page"],
			"verification": {"type": "unit", "commands": ["go test"]}, "tests": ["rm it"], "command": "deploy",
			"acceptanceCriteria": [{"text": "Boils", "passes": false}, {"given": "water", "then": "steam"}]}]}`)
	item := queue.Items[0]
	for got, want := range map[*[]string]string{
		&queue.Gates:     "npm run lint|checker src",
		&item.Commands:   "mytool check|go test",
		&item.Acceptance: "rm it|Boils|given: water, then: steam|Open the page",
	} {
		if strings.Join(*got, "|") != want {
			t.Errorf("got %q; want %s", *got, want)
		}
	}
	for text, want := range map[string]bool{
		"CI=1 ./check.sh": true, "grep -q passes prd.json": true, `pytest -k "a and b"`: true, "mytool --check": true, "! grep TODO x": true,
		"make sure it builds": false, "npm test should pass": false, "lint clean": false, "Run ./check.sh": false, "passed": false,
		"UI/UX review": false, "input/output matches": false, "test in a browser": false, "go to settings": false,
	} {
		if IsCommand(text) != want {
			t.Errorf("IsCommand(%q) = %v", text, !want)
		}
	}
}

func TestKeysSurviveEdits(t *testing.T) {
	for _, test := range []struct{ file, before, after string }{
		{"q.md", "- [ ] one\n- [ ] two\n- [ ] two", "- [ ] new\n- [x] ~~two~~ ✅\n  a note\n- [ ] two\n- [X] one"},
		{"q.txt", "one\ntwo", "two\nnew\none"},
		{"q.json", `[{"title": "one"}, {"id": "A"}, {"id": "A", "title": "twin"}]`,
			`[{"id": "A", "title": "renamed"}, {"id": "A", "title": "new"}, {"id": "A", "title": "twin"}, {"title": "one", "passes": true, "notes": "n"}]`},
	} {
		after := load(t, test.file, test.after).Items
		for _, item := range load(t, test.file, test.before).Items {
			if !slices.ContainsFunc(after, func(later loop.Item) bool { return later.Key == item.Key }) {
				t.Errorf("%s lost its key in %s", item.Title, test.after)
			}
		}
	}
}

func TestStepsGoInOrder(t *testing.T) {
	queue := mustLoad(t, "", loop.QueueSource{Steps: []string{"test", "fix", "test"}})
	steps := queue.Items
	if queue.Markable || steps[2].ID != "#3" || steps[0].Key == steps[2].Key || steps[0].DependsOn != nil ||
		!slices.Equal(steps[2].DependsOn, []string{steps[1].Key}) {
		t.Errorf("got %+v", queue)
	}
}

func TestExpand(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{"b.go", "a.go", "src/é x.go", "src/dir.go/c.txt", ".git/d.go", "src/.loophaus/e.go"} {
		path := filepath.Join(root, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for glob, want := range map[string]string{
		"**/*.go":                   "a.go, b.go, src/é x.go",
		"./{b,a,a}.go":              "a.go, b.go",
		"src/**":                    "src/dir.go/c.txt, src/é x.go",
		filepath.Join(root, "a.go"): "a.go",
		"*.rs":                      `no file matches "*.rs"`,
		"[":                         `"[" is not a valid glob`,
	} {
		files, err := Expand(root, glob)
		got := summary(mustLoad(t, root, loop.QueueSource{Each: glob, Files: files}))
		if err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %s, %v; want %s", glob, got, err, want)
		}
	}
}

func TestAnySpaceMayFollowAnID(t *testing.T) {
	for _, space := range []string{" ", "\t", "\u00a0", "\u3000"} {
		root, source := save(t, "TODO.md", "- [ ] US-2:"+space+"Fit the lid\n")
		if item := mustLoad(t, root, source).Items[0]; item.ID != "US-2" || item.Title != "Fit the lid" {
			t.Errorf("%q: got %+v", space, item)
		}
	}
}
