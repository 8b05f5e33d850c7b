package runner

import (
	"sync"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/host"
)

const (
	// The wait after a failure that names no reset doubles from the first to the longest.
	firstBackoff, longestBackoff = 2 * time.Second, 10 * time.Minute
	// longestOwnRetry is how long one of several hosts may retry by itself, before the pass is taken from it.
	longestOwnRetry = time.Minute
	// recheckAfter is how long a host is left alone after a failure that no wait cures, such as having no credit.
	recheckAfter = time.Hour
)

// candidate is an agent that can take a pass.
type candidate struct {
	agent.Program
	agent *agent.Agent

	// The order's mutex guards the rest. failure was met at since, and keeps the agent out of use up to until.
	failure      host.Failure
	since, until time.Time
	// strikes counts its failures in a row.
	strikes int
}

// hostOrder holds a run's agents in the order of preference, with what any worker has learnt of their limits.
type hostOrder struct {
	mutex sync.Mutex
	all   []*candidate
}

// choice is the agent to start next, and what stands in its way.
type choice struct {
	*candidate
	// obstacle is nil if it is free. Otherwise wait is how long that lasts, or 0 if it is not to be waited for.
	obstacle *host.Failure
	wait     time.Duration
}

// choose returns the first agent that is free, or else the one that is back soonest within the time left.
func (o *hostOrder) choose(now time.Time, left time.Duration) choice {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var best choice
	for _, c := range o.all {
		if !c.until.After(now) {
			return choice{candidate: c}
		}
		next := choice{candidate: c, obstacle: new(c.failure)}
		if c.failure.Temporary() && c.failure.Reset.Sub(now) <= left {
			// A backoff is only a guess, so it gives way to the time that is left.
			next.wait = max(min(c.until.Sub(now), left), 0)
		}
		if best.candidate == nil || next.isBefore(best) {
			best = next
		}
	}
	return best
}

func (c choice) isBefore(other choice) bool {
	switch {
	case (c.wait > 0) != (other.wait > 0):
		return c.wait > 0
	case c.obstacle.Temporary() != other.obstacle.Temporary():
		return c.obstacle.Temporary()
	}
	return c.obstacle.Temporary() && c.until.Before(other.until)
}

// failed takes an agent out of use, after a start that was made at began and spent no pass.
func (o *hostOrder) failed(c *candidate, failure host.Failure, began, now time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	// Workers that meet the same limit side by side lengthen the backoff once.
	isNews := !began.Before(c.since)
	if isNews {
		c.strikes++
	}
	wait := recheckAfter
	if failure.Temporary() {
		wait = nextWait(max(c.strikes-1, 0), failure.Reset.Sub(now))
	}
	// By the wall clock, which goes on while a laptop sleeps.
	if until := now.Add(wait).Round(0); isNews || until.After(c.until) {
		c.failure, c.since, c.until = failure, now, until
	}
}

// nextWait is how long to wait after some earlier waits. untilReset is positive if the host has said when to try again.
func nextWait(earlier int, untilReset time.Duration) time.Duration {
	// The shift is bounded so that it cannot overflow.
	wait := min(firstBackoff<<min(earlier, 20), longestBackoff)
	if untilReset > 0 {
		// A host that keeps naming the next second is still backed off from.
		return max(untilReset, wait/2)
	}
	return wait
}

// worked puts an agent back in use, unless it has failed since this start was made.
func (o *hostOrder) worked(c *candidate, began time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !began.Before(c.since) {
		c.until, c.strikes = time.Time{}, 0
	}
}

// obstaclesBeside says what keeps the other agents out of use, to follow the failure that a run stops for.
func (o *hostOrder) obstaclesBeside(named host.Failure, now time.Time) (said string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, c := range o.all {
		if c.failure != named && c.until.After(now) {
			said += "; " + c.Traits().Title + " met " + c.failure.String() + untilReset(c.failure)
		}
	}
	return said
}

// ownRetry is how long a host may retry by itself, out of the time that is left to wait.
func (o *hostOrder) ownRetry(left time.Duration) time.Duration {
	if len(o.all) > 1 {
		return min(left, longestOwnRetry)
	}
	return left
}

// named returns the agent that is this host, or nil.
func (o *hostOrder) named(name string) *candidate {
	for _, c := range o.all {
		if c.Host == name {
			return c
		}
	}
	return nil
}
