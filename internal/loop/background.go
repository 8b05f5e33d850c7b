package loop

import (
	"slices"
	"strings"
	"time"
)

const (
	// mostHolds bounds how often one pass is held, since a hold spends no pass.
	mostHolds = 10
	// overKept bounds Waits.Over.
	overKept = 50
)

// Background is a command that the agent left running, or the host's news that one has ended.
type Background struct {
	ID string
	// Text is the command line, or the news.
	Text string
}

// Waits is what a loop remembers of waiting for background commands.
type Waits struct {
	// Holds counts those of the pass under way.
	Holds int `json:"holds,omitempty"`
	// Over has the ids of the commands that outlasted a hold, and of the news that the agent has been given.
	Over []string `json:"over,omitempty"`
}

// Open leaves out what is over.
func (w Waits) Open(all []Background) []Background {
	return slices.DeleteFunc(slices.Clone(all), func(b Background) bool { return slices.Contains(w.Over, b.ID) })
}

// Close notes that these are over.
func (w *Waits) Close(all []Background) {
	over := slices.Clone(w.Over)
	for _, b := range all {
		over = append(over, b.ID)
	}
	w.Over = over[max(len(over)-overKept, 0):]
}

// HoldLimit is how long the pass under way may be held: as long as a check may take, within the time budget.
// It is 0 if the pass must be judged now.
func (a Allowance) HoldLimit() time.Duration {
	if spent, _ := a.Spent(); spent != "" || a.holds >= mostHolds {
		return 0
	}
	if budget := a.terms.Budget.Time; budget > 0 {
		return min(a.terms.Timeout(), budget-a.clock.Elapsed)
	}
	return a.terms.Timeout()
}

// Claims reports whether a reply puts something up for judgement. An agent that waits may mention the promise.
func (r Reply) Claims(saysItWaits bool) bool {
	return r.Promised || r.NearMiss && !saysItWaits || len(r.Blocked)+len(r.Done) > 0
}

// OnlyWaited reports whether a pass has no claim and no change. It needs no check's result. A host reports a dev
// server just as it does a test, so this is all that tells them apart.
func (s State) OnlyWaited(evidence Evidence) bool {
	reply := evidence.Reply
	newlyMet := func(t Tick) bool { return t.Met && !slices.Contains(s.Progress.Met, t.Criterion) }
	switch {
	case reply.Claims(evidence.SaysItWaits), slices.ContainsFunc(reply.Ticks, newlyMet):
		return false
	case !s.WatchesTree():
		return evidence.SaysItWaits || evidence.CalledNoTool
	case evidence.Displaced != "" || evidence.Rejected != "" || s.Progress.raiseLabels(reply.Labels):
		return false
	case evidence.Queue != nil && len(s.Work.claims(s.Work.Board(*evidence.Queue), reply, s.Work.Current)) > 0:
		return false
	}
	return !s.Progress.treeChanged(evidence)
}

// NameCommands lists background commands on one line.
func NameCommands(commands []Background) string {
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = "`" + Clip(strings.Join(strings.Fields(command.Text), " "), 80) + "`"
	}
	return List(names)
}

// EndHold makes a held loop run again. The hold is no part of the time that a pass is allowed.
func (s *State) EndHold(began, now time.Time) {
	s.Tick(now)
	s.Clock.PassBegan = min(s.Clock.PassBegan+max(now.Sub(began), 0), s.Clock.Elapsed)
	s.Status, s.Reason = Running, ""
}

// AfterHold is the loop as the prompt shows it that carries a held pass on.
func (s State) AfterHold(news []Background) State {
	s.Feedback, s.Progress.Failures = Notices{{Kind: StillWaiting}}, nil
	for _, n := range news {
		s.Notify(Notice{Kind: BackgroundNews, Detail: Clip(n.Text, 1000)})
	}
	return s
}

// endWait gives up on the commands that outlasted a hold, so that a dev server costs only one.
func (c *conclusion) endWait() {
	c.Progress.Waits.Holds = 0
	commands := c.Evidence.Outlasted
	if len(commands) == 0 {
		return
	}
	c.Progress.Waits.Close(commands)
	c.notify(Notice{Kind: Outlasted, Command: NameCommands(commands), Detail: ShortDuration(c.Terms.Timeout())})
}
