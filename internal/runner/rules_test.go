package runner

import (
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/config"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

func TestHowLongToWait(t *testing.T) {
	const s, m, h = time.Second, time.Minute, time.Hour
	for _, c := range []struct {
		name                   string
		earlier                int
		untilReset, left, want time.Duration
	}{
		{"the first wait", 0, 0, h, 2 * s},
		{"it doubles", 3, 0, h, 16 * s},
		{"up to the longest", 9, 0, h, 10 * m},
		{"however long it goes on", 1000, 0, h, 10 * m},
		{"the last wait takes what is left", 9, 0, m, m},
		{"nothing is left", 0, 0, 0, 0},
		{"the host's own retries overran", 0, 0, -s, 0},
		{"until the reset", 0, 5 * h, 6 * h, 5 * h},
		{"a reset at the very end", 0, h, h, h},
		{"a reset that is too late", 0, h + s, h, 0},
		{"a reset that has passed", 1, -m, h, 4 * s},
		{"a host that keeps naming the next second", 5, s, h, 32 * s},
	} {
		now, only := time.Now().Round(0), &candidate{strikes: c.earlier}
		order := hostOrder{all: []*candidate{only}}
		order.failed(only, host.Failure{Kind: host.RateLimit, Reset: now.Add(c.untilReset)}, now, now)
		if got := order.choose(now, c.left).wait; got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestWhichFailuresSpendAPassAndHowTheOthersEndARun(t *testing.T) {
	r := &Run{Options: Options{Unattended: config.Unattended{Program: agent.Program{Host: "claude"}, MaxWait: time.Hour}}}
	for _, kind := range []host.FailureKind{host.Crash, host.Idle, host.Overtime} {
		if !(&host.Failure{Kind: kind}).SpendsPass() {
			t.Errorf("%s spends no pass", kind)
		}
	}
	for _, c := range []struct {
		kind   host.FailureKind
		exit   int
		reason string
	}{
		{host.RateLimit, 9, "reported a rate limit, which outlasts --max-wait 1h"},
		{host.Outage, 9, "reported an outage, which outlasts --max-wait 1h"},
		{host.Refusal, 9, "which outlasts --max-wait 1h"},
		{host.Login, 10, "reported a login error. Put that right first"},
		{host.Billing, 10, "reported a billing error. Put that right first"},
		{host.NoStart, 1, "had a failure to start"},
	} {
		failure := host.Failure{Kind: c.kind}
		got := r.giveUp(r.Traits().Title, failure)
		if failure.SpendsPass() || got.Status != loop.Paused || got.Exit != c.exit || !strings.HasSuffix(got.Reason, c.reason) {
			t.Errorf("%s: got %+v", c.kind, *got)
		}
	}
}

func TestWhenADenialStopsARun(t *testing.T) {
	denied := agentTurn{Result: host.Result{Denied: []string{"Edit"}}}
	blocked := agentTurn{Result: denied.Result, NoChanges: true}
	told, confined := &Run{Options: Options{Withheld: denied.Denied}}, &Run{}
	confined.Sandbox = true
	for r, want := range map[*Run]bool{{}: true, told: false, confined: false} {
		if r.stopsForDenial(denied) != want || !r.stopsForDenial(blocked) || r.stopsForDenial(agentTurn{}) {
			t.Errorf("with %+v", r.Options)
		}
	}
}

func TestWhenFailuresStopARun(t *testing.T) {
	failed := func(kind host.FailureKind) host.Result { return host.Result{Failure: &host.Failure{Kind: kind}} }
	turns := map[string]agentTurn{
		"fine": {}, "crash": {Result: failed(host.Crash)}, "idle": {Result: failed(host.Idle)},
		"slow": {Result: failed(host.Overtime)}, "hung": {Result: failed(host.Overtime), NoChanges: true},
	}
	// The exit status is that of the last turn's pause, and 0 for none. No earlier turn may pause.
	for sequence, want := range map[string]int{
		"crash crash":                  0,
		"crash crash crash":            1,
		"crash idle hung":              1,
		"crash crash fine crash crash": 0,
		"crash crash slow crash":       0,
		"slow slow slow":               0,
	} {
		r, got := &Run{}, 0
		for name := range strings.FieldsSeq(sequence) {
			if got != 0 {
				t.Errorf("%s: paused before %s", sequence, name)
			}
			if pause := r.pauseAfter(turns[name], false); pause != nil {
				got = pause.Exit
			}
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", sequence, got, want)
		}
	}
}

func TestFailuresSideBySideCountOnce(t *testing.T) {
	r, start := &Run{}, time.Now()
	minutes := []time.Duration{0, 0, 1, 4, 5, 6, 9, 10}
	for i, minute := range minutes {
		turn := agentTurn{began: start.Add(minute * time.Minute), took: 5 * time.Minute}
		turn.Failure = &host.Failure{Kind: host.Crash}
		if paused := r.pauseAfter(turn, false) != nil; paused != (i == len(minutes)-1) {
			t.Errorf("after the crash of a pass that began at minute %d, paused is %v", minute, paused)
		}
	}
}

func TestWhenABudgetCutsAPassShort(t *testing.T) {
	for _, c := range []struct {
		name            string
		budget          loop.Budget
		used            loop.Usage
		writing, inTool bool
	}{
		{"no budget", loop.Budget{}, loop.Usage{Tokens: 1e9}, false, false},
		{"time is left", loop.Budget{Time: 2 * time.Hour}, loop.Usage{}, false, false},
		{"time is up", loop.Budget{Time: time.Hour}, loop.Usage{}, true, true},
		{"tokens are left", loop.Budget{Tokens: 100}, loop.Usage{Tokens: 99}, false, false},
		{"tokens are spent", loop.Budget{Tokens: 100}, loop.Usage{Tokens: 100}, false, true},
		{"money is spent", loop.Budget{Cost: 1}, loop.Usage{Cost: 1}, false, true},
		{"the last tool call", loop.Budget{ToolCalls: 3}, loop.Usage{ToolCalls: 3}, false, false},
		{"one call too many", loop.Budget{ToolCalls: 3}, loop.Usage{ToolCalls: 4}, false, true},
	} {
		var s loop.State
		s.Terms.Budget, s.Meter.Used, s.Clock.Elapsed = c.budget, c.used, time.Hour
		// The limit on passes never ends one that is under way.
		s.Pass, s.Limit.Max = 5, 5
		if writing, inTool := cutsShort(s, false), cutsShort(s, true); writing != c.writing || inTool != c.inTool {
			t.Errorf("%s: got %v while it writes, and %v in a tool", c.name, writing, inTool)
		}
	}
}

func TestExitStatuses(t *testing.T) {
	for status, want := range map[loop.Status]int{
		loop.Complete: 0, loop.BudgetStop: 3, loop.PlateauStop: 4, loop.HumanEscalation: 5, loop.SafetyStop: 6,
		loop.Cancelled: 7, loop.None: 7, loop.Paused: 8,
	} {
		if got := exitFor(status); got != want {
			t.Errorf("%s: got %d, want %d", status, got, want)
		}
	}
}

func TestWhichItemsRunSideBySide(t *testing.T) {
	groups := [][]string{{"A", "B"}, {"B", "C"}}
	for _, c := range []struct {
		running, next string
		groups        [][]string
		want          bool
	}{
		{"A B", "D", nil, true}, {"A", "A", nil, false},
		{"", "conflicted", nil, true}, {"A", "conflicted", nil, true}, {"A again", "conflicted", nil, false},
		{"A", "B", groups, true}, {"A", "C", groups, false}, {"A B", "C", groups, false},
		{"task", "A", nil, false},
		{"", "D", groups, true}, {"D", "A", groups, false},
	} {
		var beside []*attempt
		for id := range strings.FieldsSeq(c.running) {
			beside = append(beside, &attempt{Key: strings.TrimPrefix(id, "task"), ID: id, afterConflict: id == "again"})
		}
		last := &attempt{Conflicted: c.next == "conflicted"}
		if got := mayStart(loop.Item{Key: c.next, ID: c.next}, last, beside, c.groups); got != c.want {
			t.Errorf("%s beside %q with the groups %v: got %v", c.next, c.running, c.groups, got)
		}
	}
}

func TestWhichAttemptIsJudgedNext(t *testing.T) {
	slow, first, second := &attempt{Stage: working}, &attempt{Stage: finished}, &attempt{Stage: finished}
	again, againFinished := &attempt{Stage: working, afterConflict: true}, &attempt{Stage: finished, afterConflict: true}
	for i, c := range []struct {
		unjudged []*attempt
		want     *attempt
	}{
		{[]*attempt{slow}, nil}, {[]*attempt{slow, first, second}, first},
		{[]*attempt{again, first}, nil}, {[]*attempt{first, againFinished}, againFinished},
	} {
		if got := nextToJudge(c.unjudged); got != c.want {
			t.Errorf("row %d: got %+v", i+1, got)
		}
	}
}

func TestWhatAWorkerMayClaim(t *testing.T) {
	both := loop.NewBoard(loop.Queue{Items: []loop.Item{{Key: "a", ID: "#1"}, {Key: "b", ID: "#2"}}})
	last := both[:1]
	for _, c := range []struct {
		name, key, said string
		marked          bool
		board           loop.Board
		done            string
		promise         bool
	}{
		{"its own item", "a", "#1", false, both, "#1", false},
		{"without the sign", "a", "1", false, both, "#1", false},
		{"by a mark alone", "a", "", true, both, "#1", false},
		{"not another's", "a", "#2", false, both, "", false},
		{"its own among others", "a", "#2 #1", false, both, "#1", false},
		{"the promise, with the last item", "a", "#1", false, last, "#1", true},
		{"work on the whole task claims no item", "", "#1", false, both, "", true},
	} {
		a := &attempt{Key: c.key, ID: "#1", Marked: c.marked}
		a.Reply = loop.Reply{Done: strings.Fields(c.said), Promised: true, NearMiss: true}
		got := allowedClaims(a, c.board)
		if strings.Join(got.Done, " ") != c.done || got.Promised != c.promise || got.NearMiss != c.promise {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}
