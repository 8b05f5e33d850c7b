package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

// parse reads a command line whose words have no spaces in them.
func parse(use Use, line string) (Request, error) {
	var given []Given
	var words, rest []string
	for argv := strings.Fields(line); len(argv) > 0 && rest == nil; argv = argv[1:] {
		name, value, joined := strings.Cut(strings.TrimPrefix(argv[0], "--"), "=")
		switch {
		case argv[0] == "--":
			rest = argv[1:]
		case !strings.HasPrefix(argv[0], "--"):
			words = append(words, argv[0])
		case joined:
			given = append(given, Given{name, value})
		case named(name).value == "":
			given = append(given, Given{name, "true"})
		default:
			given, argv = append(given, Given{name, argv[1]}), argv[1:]
		}
	}
	return Shell(use, given, words, rest)
}

func TestParseTerms(t *testing.T) {
	for line, want := range map[string]loop.Terms{
		"fix it --rollback now --notify": {Task: "fix it now", Rollback: true, Notify: true},
		"x --max-time 1d2h --max-tokens 1.1M --max-cost $5.50 --max-tool-calls 2,000": {
			Task: "x", Budget: loop.Budget{Time: 26 * time.Hour, Tokens: 1_100_000, Cost: 5.5, ToolCalls: 2000}},
		"x --verify-timeout 90 --max-no-improvement 0": {Task: "x", CheckTimeout: 90 * time.Second, Patience: new(0)},
		"x --score s --target-score -1.5 --minimize --minimum-delta 0.1": {
			Task: "x", Score: &loop.ScoreTerms{Command: "s", Target: "-1.5", Minimize: true, MinimumDelta: "0.1"}},
		"--prd --max-attempts 2":         {Queue: &loop.QueueSource{File: "prd.json", PRD: true}, MaxAttempts: 2},
		"--queue a.json --prd":           {Queue: &loop.QueueSource{File: "a.json", PRD: true}},
		"--step a,b --step c":            {Queue: &loop.QueueSource{Steps: []string{"a,b", "c"}}},
		"--each *.go":                    {Queue: &loop.QueueSource{Each: "*.go"}},
		"x --protect {a,b} --deny none":  {Task: "x", Protect: []string{"{a,b}"}, Deny: []string{"none"}},
		"x --on-pass a --on-end b":       {Task: "x", OnPass: "a", OnEnd: "b"},
		"--resume --max-time 0":          {},
		"x --prd=false --rollback=false": {Task: "x"},
	} {
		if got, err := parse(ForStart, line); err != nil || !reflect.DeepEqual(got.Terms, want) {
			t.Errorf("%s: %+v, error %v", line, got.Terms, err)
		}
	}
}

func TestParseRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"":                                    "no task",
		"x --verify=":                         "is empty",
		"x --verify --notify":                 "another flag",
		"x --max-iterations ten":              "not a number",
		"x --max-iterations=-1":               "negative",
		"x --max-iterations 2.5":              "not a whole number",
		"x --max-iterations 99999999999":      "too large",
		"x --max-time 30":                     "30m for minutes",
		"x --max-time 1h30":                   "not a time",
		"x --max-time 999999999d":             "too large",
		"x --max-tokens 1,5M":                 "not a number",
		"x --max-tokens 0.0001":               "not a whole number",
		"x --max-cost 1.234,567":              "not a number",
		"x --max-cost NaN":                    "not a number",
		"x --max-cost 1e9":                    "not a number",
		"x --verify-timeout 0":                "no time",
		"x --max-attempts 0":                  "1 or more",
		"x --minimize":                        "--score",
		"x --score s --target-score high":     "not a number",
		"x --score s --minimum-delta -1":      "negative",
		"x --score a --score b":               "disagrees",
		"x --completion-promise a</promise>b": "promise tag",
		"--prd --step a":                      "--prd and --step",
		"--queue a --each b":                  "--queue and --each",
		"--resume --verify a":                 "--verify cannot be given",
		"x --verify= --verify a":              "is empty",
		"--status --resume":                   "Give it alone",
	} {
		if _, err := withoutSettings(parse(ForStart, line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", line, err, want)
		}
	}
}

// withoutSettings adds the errors that a start has when no settings make up for its flags.
func withoutSettings(r Request, err error) (Request, error) {
	if err != nil {
		return r, err
	}
	return r, r.Lacks()
}

func TestParseRun(t *testing.T) {
	got, err := parse(ForRun, "x --host codex --plan=p --max-wait=soon --max-wait=1h -- --model m")
	if err != nil || got.Run.Host != "codex" || got.Run.MaxWait != time.Hour || !slices.Equal(got.Run.Args, []string{"--model", "m"}) {
		t.Errorf("%+v, error %v", got, err)
	}
	if !got.Flags.Has("plan") || got.Flags.Has("file") {
		t.Errorf("given %v", got.Flags)
	}
	for line, want := range map[string]string{
		"x --host zebra": "is no host", "x --agent-cmd=": "is empty", "x --host codex --agent-cmd a": "Keep one", "x --parallel 0": "no worker",
		"x --shard 3/2": "no share", "x --session s": "no session", "x --max-wait soon": "not a time", "x --max-wait=": "not a time",
	} {
		if _, err := withoutSettings(parse(ForRun, line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", line, err, want)
		}
	}
}

func TestParseResume(t *testing.T) {
	got, err := parse(ForResume, "--max-iterations=7 --session s")
	if err != nil || !got.Resume || *got.MaxIterations != 7 || got.Session != "s" {
		t.Errorf("%+v, error %v", got, err)
	}
	for _, line := range []string{"--verify a", "-- a", "--status"} {
		if _, err := parse(ForResume, line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
