package runner

import (
	"testing"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/host"
)

func TestWhichHostTakesThePass(t *testing.T) {
	const m = time.Minute
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	limited := func(d time.Duration) *host.Failure { return &host.Failure{Kind: host.RateLimit, Reset: start.Add(d)} }
	noReset, noCredit := &host.Failure{Kind: host.RateLimit}, &host.Failure{Kind: host.Billing}
	for name, c := range map[string]struct {
		first, second *host.Failure
		later, left   time.Duration
		want          string
		free          bool
		wait          time.Duration
	}{
		"the first is preferred":            {nil, nil, 0, 60 * m, "a", true, 0},
		"the next takes over":               {limited(30 * m), nil, 0, 0, "b", true, 0},
		"the first returns at its reset":    {limited(30 * m), nil, 30 * m, 60 * m, "a", true, 0},
		"the earliest reset is waited for":  {limited(30 * m), limited(20 * m), 0, 60 * m, "b", false, 20 * m},
		"but not beyond the time left":      {limited(30 * m), limited(20 * m), 0, 10 * m, "b", false, 0},
		"no reset is backed off from":       {noReset, nil, time.Second, 60 * m, "b", true, 0},
		"and then tried":                    {noReset, nil, firstBackoff, 60 * m, "a", true, 0},
		"a backoff gives way":               {limited(30 * m), noReset, 0, time.Second, "b", false, time.Second},
		"no credit is left alone":           {noCredit, nil, 59 * m, 60 * m, "b", true, 0},
		"for an hour":                       {noCredit, nil, 60 * m, 60 * m, "a", true, 0},
		"and is never waited for":           {noCredit, limited(90 * m), 0, 600 * m, "b", false, 90 * m},
		"a limit is the reason for the end": {noCredit, limited(90 * m), 0, 10 * m, "b", false, 0},
		"no host has credit":                {noCredit, noCredit, 0, 600 * m, "a", false, 0},
	} {
		order := hostOrder{all: []*candidate{{Program: agent.Program{Host: "a"}}, {Program: agent.Program{Host: "b"}}}}
		for i, failure := range []*host.Failure{c.first, c.second} {
			if failure != nil {
				order.failed(order.all[i], *failure, start, start)
			}
		}
		got := order.choose(start.Add(c.later), c.left)
		if got.Host != c.want || (got.obstacle == nil) != c.free || got.wait != c.wait {
			t.Errorf("%s: got %s, obstacle %v, wait %v", name, got.Host, got.obstacle, got.wait)
		}
	}
}

func TestWorkersShareWhatIsKnownOfALimit(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	now, c := began.Add(time.Minute), &candidate{}
	order := hostOrder{all: []*candidate{c}}
	wantWait := func(what string, want time.Duration) {
		t.Helper()
		if got := order.choose(now, time.Hour).wait; got != want {
			t.Errorf("%s: the wait is %v, want %v", what, got, want)
		}
	}
	for range 4 {
		order.failed(c, host.Failure{Kind: host.Outage}, began, now)
	}
	wantWait("four workers meet one outage", firstBackoff)
	order.failed(c, host.Failure{Kind: host.RateLimit, Reset: now.Add(time.Minute)}, began, now)
	order.failed(c, host.Failure{Kind: host.Outage}, began, now)
	wantWait("one of them is told of a reset", time.Minute)
	order.worked(c, began)
	wantWait("an earlier start ends well", time.Minute)
	order.worked(c, now)
	wantWait("a later start ends well", 0)
}
