package config

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph-loop/internal/loop"
)

func TestTypedCases(t *testing.T) {
	data, err := os.ReadFile("testdata/arguments.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var row struct {
			Typed, Prompt, CompletionPromise, Error string
			MaxIterations                           int
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		got, err := withoutSettings(Typed(row.Typed))
		if (err != nil) != (row.Error != "") {
			t.Errorf("%q: error %v, want %q", row.Typed, err, row.Error)
		}
		if err != nil {
			continue
		}
		limit, promise := loop.DefaultLimit, loop.DefaultPromise
		if got.MaxIterations != nil {
			limit = *got.MaxIterations
		}
		if got.Flags.Has("completion-promise") {
			promise = got.Terms.Promise
		}
		if got.Terms.Task != row.Prompt || limit != row.MaxIterations || promise != row.CompletionPromise {
			t.Errorf("%q: task %q, limit %d, promise %q", row.Typed, got.Terms.Task, limit, promise)
		}
	}
}

func TestTypedKeepsTheTask(t *testing.T) {
	for _, task := range []string{
		"add a --version flag", "deploy with --prod", "add a --filter option to the list", "use git log --oneline",
		"fix `tool --file x` on Windows", "why does \"tool --help\" hang", "call run(\"a --file b\") twice",
		"document\n```\ntool --resume\n```\nin the README", `rename "--file=x" to y`, "a -- b --- c — d", `a 5" disk`,
		`"unclosed`, "- one\n- two", "the users' page", "use find -name x", `"git log" --oneline is far too slow`,
	} {
		got, err := Typed(task + " --max-iterations 2")
		if err != nil || got.Terms.Task != task || *got.MaxIterations != 2 {
			t.Errorf("%q: task %q, error %v", task, got.Terms.Task, err)
		}
	}
}

func TestTypedQuotes(t *testing.T) {
	for typed, want := range map[string]loop.Terms{
		`"say \"hi\" to $(id)"`:                  {Task: `say "hi" to $(id)`},
		`"say "hi" and --replace it"`:            {Task: `say "hi" and --replace it`},
		`'the user's --file'`:                    {Task: "the user's --file"},
		`'it'\''s'`:                              {Task: "it's"},
		`"copy \\server\share"`:                  {Task: `copy \\server\share`},
		`--file C:\tasks\new.md`:                 {TaskFile: `C:\tasks\new.md`},
		`--file my\ task.md`:                     {TaskFile: "my task.md"},
		`x --verify "a,b \"$C\"" --verify='d e'`: {Task: "x", Verify: []string{`a,b "$C"`, "d e"}},
		`x --verify “grep "a b" f”`:              {Task: "x", Verify: []string{`grep "a b" f`}},
		`x –until ‘it’s ok’`:                     {Task: "x", Until: []string{"it’s ok"}},
		`x --until “a b"`:                        {Task: "x", Until: []string{"a b"}},
		`x --verify "t --file y"`:                {Task: "x", Verify: []string{"t --file y"}},
		`fix the 'login page --verify 'a b'`:     {Task: "fix the 'login page", Verify: []string{"a b"}},
		"x\u00a0--rollback\r\n":                  {Task: "x", Rollback: true},
		`--verify true Fix CI`:                   {Task: "Fix CI", Verify: []string{"true"}},
		`x --completion-promise ""`:              {Task: "x"},
		`x --completion-promise=OK`:              {Task: "x", Promise: "OK", PromiseOnly: true},
	} {
		if got, err := Typed(typed); err != nil || !reflect.DeepEqual(got.Terms, want) {
			t.Errorf("%s: %+v, error %v", typed, got.Terms, err)
		}
	}
}

func TestTypedRefusals(t *testing.T) {
	for typed, want := range map[string]string{
		`""`:                                          "no task",
		"x --max-iterations":                          "needs a number",
		"x --verify --rollback":                       "--verify needs a command",
		"x --max-iteration 5":                         "Did you mean --max-iterations?",
		"x -max-iterations 5":                         "Did you mean --max-iterations?",
		"x --maxIterations=5":                         "Did you mean --max-iterations?",
		"x --verfy npm run test":                      "Did you mean --verify?",
		"x --promise OK":                              "Did you mean --completion-promise?",
		`"Fix CI" --parallel 4`:                       "unknown flag --parallel",
		"Add a --review option to the tool":           `/ralph-loop "Add a --review option to the tool"`,
		"x --brnach auto":                             "Did you mean --branch?",
		"x -may-edit tests":                           "Did you mean --may-edit?",
		"x --rollback.":                               `/ralph-loop "x --rollback."`,
		"make --replace optional --max-time 1h":       `/ralph-loop "make --replace optional" --max-time 1h`,
		"Fix CI --completion-promise ALL GREEN":       `/ralph-loop Fix CI --completion-promise "ALL GREEN"`,
		"x --verify npm test --until make a --notify": `/ralph-loop x --verify "npm test" --until "make a" --notify`,
		"--prd --verify npm test":                     `/ralph-loop --prd --verify "npm test"`,
		`x --verify "npm test`:                        "never closed",
		"x --session s":                               "for a shell",
		"implement --resume":                          `/ralph-loop "implement --resume"`,
		"status":                                      "/ralph-loop --status",
		strings.Repeat("a --replace b ", 1000):        "--file PATH",
	} {
		if _, err := withoutSettings(Typed(typed)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: error %v, want %q", typed, err, want)
		}
	}
}

func awkwardText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		" ", " ", " ", "\n", "fix", "it's", `"`, "'", "“", "”", "‘", "’", "`", `\`, "(", "=", "$(id)", "5",
		"--replace", " --verify ", "--file=", "—max-iterations ", "--max-iteration", "--dry-run", "--",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 1, 12), func(parts []string) string {
		return strings.TrimSpace(strings.Join(parts, ""))
	}).Filter(func(text string) bool { return text != "" })
}

func TestAnyTaskAndValueCanBeQuoted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task, value := awkwardText().Draw(t, "task"), "run "+awkwardText().Draw(t, "value")
		typed := "--until " + quoteValue(value) + " " + quoteTask(task) + " --verify=" + quoteValue(value)
		got, err := Typed(typed)
		if err != nil || !reflect.DeepEqual(got.Terms, loop.Terms{Task: task, Verify: []string{value}, Until: []string{value}}) {
			t.Fatalf("%s: %+v, error %v", typed, got.Terms, err)
		}
	})
}

func TestTheOfferedFormGivesTheTask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task := "make --replace do " + awkwardText().Draw(t, "task")
		_, err := Typed(task)
		if err == nil {
			t.Fatalf("%q was accepted", task)
		}
		message := err.Error()
		offered := message[strings.LastIndex(message, slashCommand)+len(slashCommand):]
		l := takeApart(offered)
		got, _ := unquoteTask(l.task())
		flags := offered[l.taskEnd:]
		if l.ambiguity() != nil || got != strings.TrimSpace(strings.TrimSuffix(task, flags)) {
			t.Fatalf("%q: offered %s, whose task is %q", task, offered, got)
		}
	})
}

func FuzzTyped(f *testing.F) {
	for _, seed := range []string{`"a \"b\"" --verify 'c d'`, "“a” —max-time 1h30m", "a --replace b", `"--file=a b" --max-tokens 1.5M`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := withoutSettings(Typed(text)); err == nil && got.Terms.Task == "" && got.needsTask() {
			t.Errorf("%q starts a loop with no work", text)
		}
		task := strings.TrimSpace(text)
		got, err := Typed(quoteTask(task) + " --notify")
		if task != "" && (err != nil || got.Terms.Task != task || len(got.Flags) != 2 || !got.Flags.Has("notify")) {
			t.Errorf("%q quoted gives %q, error %v", task, got.Terms.Task, err)
		}
	})
}

func BenchmarkTypedLongText(b *testing.B) {
	for _, piece := range []string{"plain words ", `"a `, "--x “b ", `"c" --y `, "--file “d ", "--step “d\" "} {
		text := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				_, _ = Typed(text)
			}
		})
	}
}
