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
)

// merged reads the flags of run over two settings files.
func merged(t *testing.T, call Call, user, project, flags string) (Request, error) {
	t.Helper()
	userFile, userErr := settingsOf(t, user)
	projectFile, projectErr := settingsOf(t, project)
	request, flagsErr := parse(ForRun, flags)
	if err := errors.Join(userErr, projectErr, flagsErr); err != nil {
		t.Fatal(err)
	}
	call.Settings = []*SettingsFile{userFile, projectFile}
	return request.Merge(call)
}

// withPlan returns a call in a git repository that has p.yaml.
func withPlan(t *testing.T) Call {
	t.Helper()
	root := t.TempDir()
	const plan = `{mode: audit_fix_verify, work_queue: [a, b], desired_output: x, desired_result: y, rollback: true,
quality_rubric: [Clear], verification_method: {command: planned}, budgets: {time_limit: 1h},
concurrency: {isolated_parallel_groups: [[a, b]]}}`
	err := errors.Join(exec.Command("git", "init", "-q", root).Run(), os.WriteFile(filepath.Join(root, "p.yaml"), []byte(plan), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	return Call{Root: root, Dir: root}
}

func savedIn(r Request) string {
	var saved []string
	for _, entry := range r.Entries {
		if entry.Line > 0 {
			saved = append(saved, entry.Name+"="+strings.Join(entry.Values, ","))
		}
	}
	return strings.Join(saved, " ")
}

func TestWhatIsLeftOfTheSettings(t *testing.T) {
	call := withPlan(t)
	for _, c := range []struct{ user, project, flags, want string }{
		{"verify = 'a'", "verify = ['b', 'c']", "task", "verify=b,c"},
		{"verify = 'a'", "verify = []", "task", "verify="},
		{"[run]\nmax-cost = 1", "max-cost = 2.5", "task", "max-cost=2.5"},
		{"", "branch = 'a'\n[run]\nbranch = false", "task", "branch="},
		{"prd = true", "each = '*.go'", "task", "each=*.go"},
		{"", "prd = true", "--each *.go", ""},
		{"", "queue = 'a.md'", "task --prd=false", ""},
		{"", "file = 'TASK.md'", "task", ""},
		{"", "file = 'TASK.md'", "--notify", "file=TASK.md"},
		{"agent-cmd = 'cat'", "host = 'codex'", "task", "host=codex"},
		{"", "host = 'codex'\nkeep-context = true", "task --agent-cmd cat", ""},
		{"", "review-with = 'codex'", "task --review", "review-with=codex"},
		{"", "review-with = 'codex'", "task --review=false", ""},
		{"", "score = 'a'\ntarget-score = 9", "task --score b", ""},
		{"minimum-delta = 0.5", "", "task --score b", "minimum-delta=0.5"},
		{"minimum-delta = 0.5", "", "task", ""},
		{"", "parallel = 2", "task", ""},
		{"", "parallel = 2", "--prd", "parallel=2"},
		{"", "worktree = true\nbranch = 'auto'", "--prd --shard 1/2", ""},
		{"", "verify = 'a'\nuntil = 'b'\ncriteria = 'review'\nprd = true", "--plan p.yaml", "until=b"},
		{"max-time = '2h'", "plan = 'p.yaml'", "", "plan=p.yaml"},
		{"max-time = '2h'", "plan = 'p.yaml'", "task --plan=", "max-time=2h"},
	} {
		if got, err := merged(t, call, c.user, c.project, c.flags); err != nil || savedIn(got) != c.want {
			t.Errorf("%q: got %q, error %v", c, savedIn(got), err)
		}
	}
}

func TestWhatAnAgentMayReplace(t *testing.T) {
	call := withPlan(t)
	call.ByAgent = true
	const refused = "refused"
	for _, c := range []struct{ project, flags, want string }{
		{"verify = 'a'", "task --verify b", "verify=a"},
		{"verify = 'a'", "--plan p.yaml", "verify=a"},
		{"verify = 'a'", "task --verify=", refused},
		{"verify = 'a'", "--plan p.yaml --verify=", refused},
		{"deny = 'a'", "task --deny none", "deny=a"},
		{"rollback = true", "task --rollback=false", refused},
		{"rollback = false", "task --rollback", ""},
		{"criteria = 'review'", "--plan p.yaml", refused},
		{"review-with = 'codex'", "task --review=false", refused},
		{"review-with = 'codex'", "task --review-cmd true", refused},
		{"score = 'a'\ntarget-score = 9", "task --score b", refused},
		{"score = 'a'\ntarget-score = 9", "task --score a", "target-score=9"},
		{"plan = 'p.yaml'", "task --plan=", refused},
		{"max-time = '2h'", "task --max-time 1h", ""},
	} {
		request, err := merged(t, call, "", c.project, c.flags)
		got := savedIn(request)
		if err != nil && strings.Contains(err.Error(), "an agent's shell cannot replace it") {
			got, err = refused, nil
		}
		if err != nil || got != c.want {
			t.Errorf("%q: got %q, error %v", c, got, err)
		}
	}
}

func TestFlagsOverAPlan(t *testing.T) {
	call := withPlan(t)
	for flags, want := range map[string]string{
		"":                 `"hypothesis":true,"parallelGroups":[["#1","#2"]]`,
		"Mend":             `"task":"Mend\n\nDesired output: x`,
		"--verify b":       `"verify":["planned","b"],"criteria":{"name":"plan"`,
		"--max-time 2h":    `"time":7200000000000`,
		"--step c":         `"queue":{"steps":["c"]}`,
		"--prd":            `"queue":{"file":"prd.json","prd":true}`,
		"--prd=false":      `"queue":{"inline":`,
		"--rollback=false": `000},"queue"`,
	} {
		request, err := merged(t, call, "", "", "--plan p.yaml "+flags)
		if got, _ := json.Marshal(request.Terms); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%q gives %s, %v; want %s", flags, got, err, want)
		}
	}
}

// Flags over what a loop was last run with give what the flags on the right would have given alone.
func TestFlagsOverTheLastRun(t *testing.T) {
	for _, c := range [][3]string{
		{"--max-time 1h --max-tokens 5 --max-tool-calls 9", "--max-time 0 --max-tokens 0", "--max-tool-calls 9"},
		{"--host codex --keep-context -- -m x", "--host codex --keep-context=false", "--host codex -- -m x"},
		{"--host codex --idle-timeout 1h -- -m x", "--agent-cmd a --idle-timeout 0", "--agent-cmd a"},
		{"--parallel 4 --setup s", "--setup=", "--parallel 4"},
	} {
		last, lastErr := parse(ForRun, "task "+c[0])
		now, nowErr := parse(ForRun, "--resume "+c[1])
		want, wantErr := parse(ForRun, "task "+c[2])
		got, err := now.Flags.Over(last), errors.Join(lastErr, nowErr, wantErr)
		if err != nil || !reflect.DeepEqual(got.Terms, want.Terms) || !reflect.DeepEqual(got.Run, want.Run) {
			t.Errorf("%q: got %+v and %+v, error %v", c, got.Terms, got.Run, err)
		}
	}
}
