package config

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

func project(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range map[string]string{
		"TASK.md": "Write tests", "vague.md": "Improve the docs", "TODO.md": "- [ ] a\n- [ ] b",
		"done.md": "- [x] a\n- [x] b", "prd.json": `[{"id": "A"}]`, "src/a.go": "", "plans/near.md": "x", "mine.criteria.md": "## Criteria\n- Clear",
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.Command("git", "init", root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return root
}

func planOf(t *testing.T, root, text string) (Plan, error) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(root, "plans/p.yaml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return LoadPlan(root, "plans/p.yaml")
}

func TestEachKeyHasAnEffect(t *testing.T) {
	root := project(t)
	const scored, listed = "progress_metric: ./s\n", "work_queue: [a, b]\n"
	for text, want := range map[string]string{
		"loop_target: {kind: prompt, id: TASK.md}":                                 `"taskFile":"TASK.md"`,
		"loop_target: {kind: scenario, id: near}":                                  `"taskFile":"plans/near.md"`,
		"loop_target: {kind: skill, id: Org:my-Art}":                               "invoke the skill `Org:my-Art`",
		"mode: Audit-Fix-Verify":                                                   `"hypothesis":true`,
		"work_queue: TODO.md":                                                      `"queue":{"file":"TODO.md"}`,
		"work_queue: [prd.json]":                                                   `"queue":{"file":"prd.json","prd":true}`,
		"work_queue: '**/*.go'":                                                    `"files":["src/a.go"]`,
		"work_queue: {steps: [a, b]}":                                              `"steps":["a","b"]`,
		"work_queue:\n- Fix: it\n- {id: 1.10}":                                     `"inline":"[\"Fix: it\",{\"id\":\"1.10\"}]"`,
		"desired_output: [a, b]":                                                   `"task":"Desired output: a; b"`,
		"desired_result: |\n  it works\n":                                          `"task":"Desired result: it works"`,
		"quality_rubric: review":                                                   `"Criteria":"review"`,
		"quality_rubric: {file: mine.criteria.md}":                                 `"Criteria":"mine.criteria.md"`,
		"quality_rubric:\n- Clear\n- Short: a page\n- {name: Lint, command: lint}": `[{"name":"Clear"},{"name":"Short","threshold":"a page"},{"name":"Lint","command":"lint"}]`,
		"progress_metric: {command: s, direction: minimize, minimum_delta: 0.10}":  `"score":{"command":"s","minimize":true,"minimumDelta":"0.10"}`,
		"progress_metric: share of pages done":                                     `"Terms":{"task":"Measure progress by: share of pages done"}`,
		scored + "acceptance_threshold: 0.90":                                      `"score":{"command":"./s","target":"0.90"}`,
		scored + "acceptance_threshold: errors <= 5":                               `"target":"5","minimize":true`,
		"acceptance_threshold: no typos":                                           `"task":"Acceptance threshold: no typos"`,
		"verification_method: [make test, true]":                                   `"verify":["make test","true"]`,
		"verification_method: {command: mytool check}":                             `"verify":["mytool check"]`,
		"verification_method: make sure it works":                                  `"Terms":{"task":"Verify by: make sure it works"}`,
		"budgets: {maximum_outer_iterations: '7'}":                                 `"MaxIterations":7`,
		listed + "budgets: {maximum_inner_iterations: 2}":                          `"maxAttempts":2`,
		"budgets: {maximum_inner_iterations: 2}":                                   `"MaxIterations":2`,
		"budgets: {maximum_no_improvement: 0}":                                     `"maxNoImprovement":0`,
		"budgets: {token_limit: 2M, cost_limit: $5, tool_call_limit: 9}":           `"budget":{"tokens":2000000,"cost":5,"toolCalls":9}`,
		"budgets:\n- timeLimit: 1 minute":                                          `"time":60000000000`,
		"concurrency: {single_writer_rule: only I edit x}":                         `"task":"Rule for writing: only I edit x"`,
		listed + "concurrency: {isolated_parallel_groups: [[a, 2]]}":               `"parallelGroups":[["#1","#2"]]`,
		"rollback: do not roll back automatically":                                 `"Terms":{}`,
		"rollback: not needed":                                                     `"Terms":{}`,
		"rollback: revert if the tests do not pass":                                `"rollback":true`,
		"rollback: yes":                        `"rollback":true`,
		"rollback: restore the last good tree": `"rollback":true`,
		"exit_precedence: hard safety stop > result verified > human_escalation > budget limit > human stop": `"Terms":{}`,
		"desired_output: &a x\ndesired_result: *a\nbudgets: {<<: {cost_limit: 1}, cost_limit: 2}":            `result: x","budget":{"cost":2}`,
	} {
		plan, err := planOf(t, root, text)
		if got, _ := json.Marshal(plan); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s\ngives %s, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestLoadPlanNamesTheFault(t *testing.T) {
	root := project(t)
	bomb := "a: &a [" + strings.Repeat("xxxxxxxx,", 100) + "]\nb: &b [" + strings.Repeat("*a,", 100) + "]\nc: [" + strings.Repeat("*b,", 100) + "]"
	for text, want := range map[string]string{
		"# nothing":                                           "line 1: the plan is empty",
		"just words":                                          "line 1: a plan must be a mapping",
		"mode: batch\nbudget: {}":                             `line 2: unknown key "budget"; did you mean budgets?`,
		"budgets:\n  max_outer_iterations: 1":                 `line 2: unknown key "max_outer_iterations"; did you mean maximum_outer_iterations?`,
		"time_limit: 1h":                                      `line 1: unknown key "time_limit"; did you mean time_limit, under budgets?`,
		"quality_rubric:\n- name: a\n  comand: b":             `line 3: unknown key "comand"; did you mean command?`,
		"mode: bacth":                                         `line 1: unknown mode "bacth"; did you mean batch?`,
		"mode: batch\nMode: mixed":                            "line 2: duplicate key mode",
		"mode: batch\n---\nmode: mixed":                       "line 3: a second YAML document",
		"mode: batch\nwork_queue: [a":                         "line 2: not valid YAML",
		"work_queue: *.go":                                    "line 1: YAML reads a leading *",
		"verification_method: ! grep TODO x":                  "line 1: YAML reads a leading !",
		"work_queue: gone.md":                                 "line 1: work_queue: gone.md: ",
		"loop_target:\n  id: gone":                            "line 2: the task file gone does not exist",
		"budgets:\n  maximum_outer_iterations: $MAX":          `line 2: maximum_outer_iterations "$MAX"`,
		"budgets: {time_limit: 30}":                           `line 1: time_limit "30" has no unit`,
		"exit_precedence:\n- complete\n- safety":              `line 3: exit_precedence puts "safety" after "complete"`,
		"rollback: {enabled: false}":                          "line 1: rollback must be a single value",
		"quality_rubric: TASK.md":                             "line 1: quality_rubric: TASK.md: line 1: no criteria found",
		"quality_rubric: tidy":                                "line 1: quality_rubric: no criteria set or file is named",
		"exit_precedence: [lunch]":                            "line 1: exit_precedence has the unknown ending",
		"progress_metric: ./s\nacceptance_threshold: '> 1'":   "line 2: a target is reached when",
		"progress_metric: ./s\nacceptance_threshold: $TARGET": "line 2: acceptance_threshold is $TARGET, an unexpanded",
		"progress_metric: {command: s, direction: max}\nacceptance_threshold: 'at most 1'": "line 2: acceptance_threshold \"at most 1\" disagrees",
		strings.Repeat("[", 50_000):            "line 1: it is nested more than",
		strings.Repeat("- ", 50_000):           "line 1: it is nested more than",
		strings.Repeat("a", yamldoc.MaxSize+1): "line 1: YAML may have 256 KB",
		bomb:                                   "line 3: the plan's aliases make it too large",
	} {
		if _, err := planOf(t, root, text); err == nil || !strings.HasPrefix(err.Error(), "plans/p.yaml: "+want) {
			t.Errorf("%.80s\ngives %v\nwant %s", text, err, want)
		}
	}
}

func TestAPlanReadsTheSameHoweverItIsSaved(t *testing.T) {
	root := project(t)
	const plain = "work_queue:\n  - a\n  - b\nbudgets:\n  maximum_outer_iterations: 4\nrollback: true\n"
	want, err := planOf(t, root, plain)
	if err != nil {
		t.Fatal(err)
	}
	_, utf16, _ := text.Decode([]byte("\xFF\xFE"))
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(plain, "\n", " # why\r\n\r\n"),
		string(utf16.Encode([]byte(plain))),
		"%YAML 1.2\n---\n" + plain + "...\n",
		"{\n\t// why\n\t\"Work_Queue\":[\"a\",\"b\",],\n\t\"budgets\":{\"maximumOuterIterations\":\"4\"},\"rollback\":\"true\",\n}",
	} {
		if got, err := planOf(t, root, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestConditions(t *testing.T) {
	root := project(t)
	// Each verdict is shown by its first letter, in the order of Conditions.
	for change, want := range map[string]string{
		"":                                       "ooooooou",
		"work_queue: [a]":                        "foooooou",
		"work_queue: done.md":                    "foooooou",
		"mode: refinement":                       "foofooou",
		"mode: mixed\nquality_rubric: [Clear]":   "ooooooou",
		"work_queue:\nmode: batch":               "foooooou",
		"work_queue:\nprogress_metric: how tidy": "uoofooou",
		"work_queue:\nmode: refinement\nprogress_metric: ./s\nacceptance_threshold: 1": "ooooooou",
		"desired_result:":                          "ofooooou",
		"verification_method:":                     "oofoooou",
		"verification_method: a careful look":      "oouoooou",
		"desired_result: better names":             "ooofooou",
		"loop_target: vague.md":                    "ooofooou",
		"acceptance_threshold: reads well":         "ooouooou",
		"budgets: {maximum_outer_iterations: 0}":   "oooofoou",
		"concurrency: {single_writer_rule: false}": "ooooofou",
		"rollback: none":                           "oooooofu",
		"verification_method: make && git push":    "ooooooof",
	} {
		text := change
		for _, line := range []string{"work_queue: [a, b]", "desired_output: x", "desired_result: y", "verification_method: make", "budgets: {time_limit: 1h}"} {
			if key, _, _ := strings.Cut(line, ":"); !strings.Contains(change, key) {
				text += "\n" + line
			}
		}
		plan, err := planOf(t, root, text)
		got := ""
		for _, condition := range plan.Conditions() {
			got += condition.Verdict[:1]
		}
		if err != nil || got != want {
			t.Errorf("%q gives %s, %v; want %s", change, got, err, want)
		}
	}
}

func TestTheTemplateHasEveryKeyAndPasses(t *testing.T) {
	r := planReader{root: t.TempDir()}
	if err := r.read(PlanTemplate()); err != nil || r.Warnings != nil {
		t.Fatal(err, r.Warnings)
	}
	for _, condition := range r.Conditions() {
		if condition.Verdict == Fail {
			t.Errorf("%+v", condition)
		}
	}
	for _, key := range append(append(planKeys(), budgetKeys()...), concurrencyKeys()...) {
		if !strings.Contains(PlanTemplate(), key+":") {
			t.Errorf("%s is missing", key)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(PlanTemplate())
	f.Add("quality_rubric: {a: {command: &x b}, c: *x}\nprogress_metric: ./s\nacceptance_threshold: '<= 1'\nrollback: {enabled: on}")
	f.Add(`{"work_queue": [{"id": 1}, "b"], "concurrency": {"isolated_parallel_groups": {"g": [1, "b"]}}}`)
	root := project(f)
	f.Fuzz(func(t *testing.T, content string) {
		// A glob or a path could lead out of the test's folder.
		if strings.Contains(content, "..") || strings.Contains(strings.NewReplacer("./", "", "src/**/", "", "scripts/", "", " /ralph", "").Replace(content), "/") {
			return
		}
		r := planReader{root: root, folder: root}
		if err := r.read(content); err == nil {
			r.Conditions()
		} else if placed, ok := errors.AsType[*text.LineError](err); !ok || placed.Line < 1 {
			t.Errorf("%q gives %v, which has no line", content, err)
		}
	})
}
