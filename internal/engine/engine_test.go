package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/config"
	"ralph-loop/internal/host"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

func request(t *testing.T, line string) config.Request {
	t.Helper()
	r, err := config.Typed(line)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhoMayReplaceALoop(t *testing.T) {
	user, agent := Caller{}, Caller{Agent: true, from: "s1"}
	runner := Caller{Owner: loop.Owner{Runner: true}}
	of := func(status loop.Status, owner loop.Owner) loop.State { return loop.State{Status: status, Owner: owner} }
	session := loop.Owner{Session: "s1"}
	spoken := of(loop.BudgetStop, session)
	spoken.Spoken = true
	for _, c := range []struct {
		name    string
		caller  Caller
		loop    loop.State
		replace bool
		want    string
	}{
		{"no loop", agent, of(loop.None, loop.Owner{}), false, ""},
		{"a running one", user, of(loop.Running, session), false, "already running"},
		{"a running one, with --replace", user, of(loop.Running, session), true, ""},
		{"a dead run's, by the next run", runner, of(loop.Running, runner.Owner), false, ""},
		{"one at its limit, by the user", user, of(loop.BudgetStop, session), false, ""},
		{"one at its limit, by its agent", agent, of(loop.BudgetStop, session), false, "until the user has spoken"},
		{"the same, once the user has spoken", agent, spoken, false, ""},
		{"another session's, by an agent", agent, of(loop.BudgetStop, loop.Owner{Session: "s2"}), false, ""},
		{"a complete one, by its agent", agent, of(loop.Complete, session), false, ""},
	} {
		err := c.caller.mayReplace(c.loop, c.replace)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestTheTermsThatFlagsImply(t *testing.T) {
	root := t.TempDir()
	runner := Caller{Dir: root, Owner: loop.Owner{Runner: true}}
	for _, c := range []struct {
		caller        Caller
		line          string
		promise, deny string
		promiseOnly   bool
		limit         int
	}{
		{Caller{Dir: root}, "x", "DONE", "", false, 100},
		{Caller{Dir: root}, "x --completion-promise YES --max-iterations 0", "YES", "", true, 0},
		{Caller{Dir: root}, "x --completion-promise=", "", "", false, 100},
		{Caller{Dir: root}, "--prd", "COMPLETE", "", false, 12},
		{runner, "x --deny rm", "DONE", "rm external", false, 100},
		{runner, "x --deny none", "DONE", "", false, 100},
	} {
		d := draft{Caller: c.caller, store: state.At(root)}
		resolved, err := d.resolve(request(t, c.line))
		if terms := resolved.Terms; err != nil || terms.Promise != c.promise || terms.PromiseOnly != c.promiseOnly ||
			strings.Join(terms.Deny, " ") != c.deny || passLimit(resolved, 4).Max != c.limit {
			t.Errorf("%s: %+v, limit %v, error %v", c.line, terms, passLimit(resolved, 4), err)
		}
	}
}

func TestWhoOwnsAResumedLoop(t *testing.T) {
	terminal, session := Caller{}, Caller{Owner: loop.Owner{Session: "new"}}
	for _, c := range []struct {
		name   string
		caller Caller
		status loop.Status
		owner  loop.Owner
		want   string
	}{
		{"a session takes it", session, loop.Paused, loop.Owner{Session: "old"}, "new"},
		{"also while it runs", session, loop.Running, loop.Owner{Session: "old"}, "new"},
		{"a terminal leaves it with its session", terminal, loop.Paused, loop.Owner{Session: "old"}, "old"},
		{"unless that is gone", terminal, loop.Paused, loop.Owner{Session: "old", Gone: true}, ""},
		{"no session takes it from a live run", session, loop.Running, loop.Owner{Runner: true}, "refused"},
	} {
		s, err := c.caller.restarted(loop.State{Status: c.status, Owner: c.owner}, config.Request{}, time.Now())
		if err != nil {
			s.Owner.Session = "refused"
		}
		if s.Owner.Session != c.want || s.Status != loop.Running {
			t.Errorf("%s: %s, owned by %q, error %v", c.name, s.Status, s.Owner.Session, err)
		}
	}
}

func TestABudgetMustBeMeasurable(t *testing.T) {
	tokensOnly := &host.Traits{Title: "Host", Tokens: true}
	for budget, want := range map[loop.Budget]bool{{Time: 1}: true, {Tokens: 1}: true, {Cost: 1}: false, {ToolCalls: 1}: false} {
		if err := Measurable(budget, tokensOnly); (err == nil) != want {
			t.Errorf("%+v: %v", budget, err)
		}
	}
}

func TestEndRunsItsActionsOnceForEachEnding(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	user := Caller{Dir: t.TempDir()}
	start := request(t, `x --on-end "echo x>>ended"`)
	started, err := Start(t.Context(), user, start)
	if err != nil {
		t.Fatal(err)
	}
	end := func(seen loop.State, status loop.Status) func() error {
		return func() error {
			_, _, err := End(state.At(user.Dir), Ending{Status: status, Reason: "test", Prepare: judge.AtPass(seen)})
			return err
		}
	}
	ask := func(action func(Caller) (string, error)) func() error {
		return func() error { _, err := action(user); return err }
	}
	resume := func() error { _, err := Resume(t.Context(), user, config.Request{}); return err }
	for _, step := range []struct {
		name      string
		do        func() error
		overtaken bool
		endings   int
	}{
		{"an ending of another pass", end(loop.State{ID: started.State.ID, Pass: 7}, loop.Cancelled), true, 0},
		{"a pause", ask(Pause), false, 0},
		{"a cancel in the pause", ask(Cancel), false, 1},
		{"a second cancel", ask(Cancel), false, 1},
		{"an ending that comes too late", end(started.State, loop.BudgetStop), true, 1},
		{"a resume", resume, false, 1},
		{"its own ending", end(started.State, loop.BudgetStop), false, 2},
	} {
		err := step.do()
		ended, _ := os.ReadFile(filepath.Join(user.Dir, "ended"))
		if (err != nil) != step.overtaken || err != nil && !judge.Overtaken(err) || strings.Count(string(ended), "x") != step.endings {
			t.Fatalf("%s: error %v, and --on-end wrote %q", step.name, err, ended)
		}
	}
}
