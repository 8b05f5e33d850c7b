package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ralph-loop/internal/acp/acptest"
	"ralph-loop/internal/criteria/ghtest"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/hosts/hosttest"
)

func TestMain(m *testing.M) {
	// No scenario may hold the real machine awake, or depend on whether it can.
	inhibit := func() { _, _ = io.Copy(os.Stdout, os.Stdin) }
	testscript.Main(m, map[string]func(){"ralph-loop": main, "gh": ghtest.Main, "acp-agent": acptest.Main, "systemd-inhibit": inhibit, "caffeinate": inhibit})
}

// TestScenarios runs testdata/script. Each scenario starts in an empty project folder, with a home of
// its own beside it. Besides testscript's own commands it has those below.
func TestScenarios(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scenarios use Unix's shell, paths and signals; scripts/wine has those for Windows")
	}
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	standIns := hosttest.StandIns(t, hosts.Names()...)
	testscript.Run(t, testscript.Params{
		Dir:       "testdata/script",
		Condition: hasGit,
		Setup: func(env *testscript.Env) error {
			home := env.WorkDir + "-home"
			env.Defer(func() { _ = os.RemoveAll(home) })
			env.Vars = append(env.Vars, "HOME="+home, "TMPDIR="+home, "SESSION=s1", "TURN=t1", "EXAMPLES="+examples,
				"TESTDATA="+filepath.Join(examples, "../cmd/ralph-loop/testdata"), "STAND_INS="+standIns,
				"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir))
			if err := os.MkdirAll(home, 0o755); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(home, ".gitconfig"),
				[]byte("[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"), 0o644)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repo, "type": typeText, "reply": reply, "event": event,
			"continues": continues, "released": released, "notice": notice, "silent": silent, "denied": denied,
			"status": statusIs, "json": jsonIs, "edit": edit, "replace": replace, "age": age, "await": await, "pins": pins,
			"stored": stored, "manual": manual,
		},
	})
}

// repo makes the current folder a git repository, with its files committed.
func repo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m start"))
}

// type TEXT is the user typing in Claude Code, which starts a new turn. \n is a line break.
func typeText(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("TURN", ts.Getenv("TURN")+"+")
	ts.Setenv("CONTINUED", "")
	text := strings.ReplaceAll(args[0], `\n`, "\n")
	if name, arguments, _ := strings.Cut(text, " "); name == "/ralph-loop" || name == "/cancel-ralph" {
		send(ts, map[string]any{"hook_event_name": "UserPromptExpansion", "command_name": "ralph-loop:" + name[1:], "command_args": arguments})
	} else {
		send(ts, map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": text})
	}
}

// reply TEXT [KEY=VALUE...] is the agent stopping, with TEXT as its last message.
func reply(ts *testscript.TestScript, _ bool, args []string) {
	event(ts, false, append([]string{"Stop", "stop_hook_active=" + strconv.FormatBool(ts.Getenv("CONTINUED") != ""),
		"last_assistant_message=" + strings.ReplaceAll(args[0], `\n`, "\n")}, args[1:]...))
	ts.Setenv("CONTINUED", answer(ts).Get("decision").Str)
}

// event NAME [KEY=VALUE...] sends any event. A value that is JSON goes as that.
func event(ts *testscript.TestScript, _ bool, args []string) {
	fields := map[string]any{"hook_event_name": args[0]}
	for _, pair := range args[1:] {
		key, value, _ := strings.Cut(pair, "=")
		if fields[key] = value; key != "last_assistant_message" && json.Valid([]byte(value)) {
			fields[key] = json.RawMessage(value)
		}
	}
	send(ts, fields)
}

// send runs the hook with $SESSION, $TURN and $TRANSCRIPT in the event, and $HOOK_FLAGS on its command line.
func send(ts *testscript.TestScript, fields map[string]any) {
	fields["session_id"], fields["prompt_id"] = ts.Getenv("SESSION"), ts.Getenv("TURN")
	fields["cwd"], fields["transcript_path"] = ts.MkAbs("."), ts.Getenv("TRANSCRIPT")
	payload, err := json.Marshal(fields)
	ts.Check(err)
	input := filepath.Join(filepath.Dir(ts.Getenv("TMPDIR")+"/"), "event.json")
	ts.Check(os.WriteFile(input, payload, 0o644))
	ts.Check(ts.Exec("sh", "-c", `exec ralph-loop hook $HOOK_FLAGS <"$0"`, input))
	ts.Setenv("ANSWER", ts.ReadFile("stdout"))
}

func answer(ts *testscript.TestScript) gjson.Result { return gjson.Parse(ts.Getenv("ANSWER")) }

// match requires text to match every pattern, or with ! none of them.
func match(ts *testscript.TestScript, not bool, what, text string, patterns []string) {
	for _, pattern := range patterns {
		if regexp.MustCompile("(?m)"+pattern).MatchString(text) == not {
			ts.Fatalf("%s matches %#q: %v, in:\n%s", what, pattern, not, text)
		}
	}
}

// continues [PATTERN...] requires the last answer to send the agent a prompt that matches.
func continues(ts *testscript.TestScript, not bool, patterns []string) {
	prompt := answer(ts).Get("hookSpecificOutput.additionalContext").Str
	if answer(ts).Get("decision").Str == "block" {
		prompt = answer(ts).Get("reason").Str
	}
	if prompt == "" {
		ts.Fatalf("the agent was sent nothing: %s", answer(ts).Raw)
	}
	match(ts, not, "the prompt", prompt, patterns)
}

// released [PATTERN...] requires the last answer to send the agent nothing, and to tell the user something that matches.
func released(ts *testscript.TestScript, _ bool, patterns []string) {
	if answer(ts).Get("decision").Exists() || answer(ts).Get("hookSpecificOutput").Exists() {
		ts.Fatalf("the agent was not released: %s", answer(ts).Raw)
	}
	notice(ts, false, append(patterns, "."))
}

// notice PATTERN... matches what the last answer tells the user.
func notice(ts *testscript.TestScript, not bool, patterns []string) {
	match(ts, not, "the notice", answer(ts).Get("systemMessage").Str+answer(ts).Get("stopReason").Str, patterns)
}

// silent requires the last answer to be empty.
func silent(ts *testscript.TestScript, _ bool, _ []string) {
	if ts.Getenv("ANSWER") != "" {
		ts.Fatalf("the hook said: %s", ts.Getenv("ANSWER"))
	}
}

// denied PATTERN... requires the last answer to refuse a tool call, for a reason that matches.
func denied(ts *testscript.TestScript, _ bool, patterns []string) {
	match(ts, false, "the decision", answer(ts).Get("hookSpecificOutput.permissionDecision").Str, []string{"^deny$"})
	match(ts, false, "the refusal", answer(ts).Get("hookSpecificOutput.permissionDecisionReason").Str, patterns)
}

// status PATH=VALUE... and PATH~PATTERN... check `status --json`.
func statusIs(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("ralph-loop", "status", "--json"))
	jsonIs(ts, false, append([]string{"stdout"}, args...))
}

// json FILE PATH=VALUE... does the same for a file. Several lines of JSON are a list, as in ..0.pass.
func jsonIs(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, condition := range args[1:] {
		at := strings.IndexAny(condition, "=~")
		path, want := condition[:at], condition[at+1:]
		got := gjson.Get(text, path).String()
		if condition[at] == '~' {
			match(ts, false, path, got, []string{want})
		} else if got != want {
			ts.Fatalf("%s is %q, want %q, in:\n%s", path, got, want, text)
		}
	}
}

// edit FILE PATH=JSON... changes a JSON file as an agent would. An empty value deletes.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, change := range args[1:] {
		var err error
		if path, value, _ := strings.Cut(change, "="); value == "" {
			text, err = sjson.Delete(text, path)
		} else {
			text, err = sjson.SetRaw(text, path, value)
		}
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// replace FILE OLD NEW changes the first OLD in a text file. \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	old, changed := strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	before, after, found := strings.Cut(ts.ReadFile(args[0]), old)
	if !found {
		ts.Fatalf("%s has no %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+changed+after), 0o644))
}

// age FILE DURATION sets a file's time back.
func age(ts *testscript.TestScript, _ bool, args []string) {
	ago, err := time.ParseDuration(args[1])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), time.Time{}, time.Now().Add(-ago)))
}

// await SHELL-CONDITION waits until the condition holds.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		cmd := exec.Command("sh", "-c", args[0])
		cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"PATH=" + ts.Getenv("PATH"), "HOME=" + ts.Getenv("HOME")}
		if cmd.Run() == nil {
			return
		}
	}
	ts.Check(fmt.Errorf("it never came true: %s", args[0]))
}

// hasGit is the condition [git:2.54], for that version or a later one.
func hasGit(condition string) (bool, error) {
	var wanted, found int
	if _, err := fmt.Sscanf(condition, "git:2.%d", &wanted); err != nil {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	version, _ := exec.Command("git", "version").Output()
	_, err := fmt.Sscanf(string(version), "git version 2.%d", &found)
	return found >= wanted, err
}
