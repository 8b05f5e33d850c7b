package options

import (
	"errors"
	stdflag "flag"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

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
		if got, _, err := Parse(strings.Fields(line), nil); err != nil || !reflect.DeepEqual(got.Terms, want) {
			t.Errorf("%s: %+v, error %v", line, got.Terms, err)
		}
	}
}

func TestParseRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"":                                    "no task",
		"x --verfy a":                         "Did you mean --verify?",
		"x -verify a":                         "Did you mean --verify?",
		"x --zebra":                           "unknown flag --zebra",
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
		"--resume x":                          "Leave the task out",
		"--status --resume":                   "Give it alone",
	} {
		if _, _, err := Parse(strings.Fields(line), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", line, err, want)
		}
	}
}

func TestParseWithExtraFlags(t *testing.T) {
	var host string
	argv := []string{"- fix a\n- fix b", "--host", "- h h", "--plan=p", "--replace", "--", "--model", "- m m"}
	got, rest, err := Parse(argv, func(flags *stdflag.FlagSet) { flags.StringVar(&host, "host", "", "") })
	if err != nil || got.Terms.Task != argv[0] || host != argv[2] || !slices.Equal(rest, argv[6:]) {
		t.Errorf("%+v, host %q, rest %q, error %v", got, host, rest, err)
	}
	if !slices.Equal(got.given, []string{"plan", "replace"}) || !got.Given("--plan") || got.Given("file") {
		t.Errorf("given %q", got.given)
	}
	if got, _, err := Parse([]string{"-h"}, nil); err != nil || !got.Help {
		t.Errorf("-h: %+v, error %v", got, err)
	}
}

func TestParseResume(t *testing.T) {
	got, err := ParseResume([]string{"--max-iterations=7", "--session", "s"})
	if err != nil || !got.Resume || *got.MaxIterations != 7 || got.Session != "s" {
		t.Errorf("%+v, error %v", got, err)
	}
	for _, line := range []string{"task", "--verify a", "-- a", "--status", "--resume=false task"} {
		if _, err := ParseResume(strings.Fields(line)); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}

func TestScanOtherCommandsFlags(t *testing.T) {
	flags := &stdflag.FlagSet{}
	flags.Bool("json", false, "")
	flags.Int("parallel", 0, "")
	for arg, want := range map[string]string{
		"--jsno":       "Did you mean --json?",
		"---json":      "Did you mean --json?",
		"--json=maybe": "neither true nor false",
		"--parallel":   "needs a value",
		"--parallel=x": "not a whole number",
	} {
		if _, _, err := Scan(flags, []string{arg}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", arg, err, want)
		}
	}
	if _, _, err := Scan(flags, []string{"--help"}); !errors.Is(err, ErrHelp) {
		t.Errorf("--help: error %v", err)
	}
}

func TestUsage(t *testing.T) {
	short, full := Usage(false), Usage(true)
	for _, f := range allFlags() {
		entry := "  --" + f.name + " "
		if strings.Count(full, entry) != 1 || strings.Contains(short, entry) != f.common {
			t.Errorf("--%s is misplaced in:\n%s", f.name, full)
		}
	}
}
