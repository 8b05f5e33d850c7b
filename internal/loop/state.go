package loop

import (
	"cmp"
	"slices"
	"time"
)

// State is all that is known about one loop between two events.
type State struct {
	// ID sorts by start time.
	ID     string `json:"id"`
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Basis is what stands behind the last claim that held. In a queue, each item has its own.
	Basis Basis `json:"basis,omitzero"`
	// Reviewed means that a reviewer passed the completion, and Doubts are what the user must accept first.
	Reviewed bool    `json:"reviewed,omitempty"`
	Doubts   []Doubt `json:"doubts,omitempty"`
	// Held is a completion that waits for the user, because of a doubt or of RequireVerified.
	Held *Completion `json:"held,omitempty"`
	// Pass is the number of passes finished.
	Pass  int   `json:"pass,omitempty"`
	Limit Limit `json:"limit"`
	Owner Owner `json:"owner,omitzero"`
	Terms Terms `json:"terms,omitzero"`
	// Pinned means that a command fixed the terms, so edits to the state file do not change them.
	Pinned bool `json:"pinned,omitempty"`
	// Allowed lists the commands that may run. It is kept outside the work tree only.
	Allowed []string `json:"allowed,omitempty"`
	// Secrets has a fingerprint of each secret variable that the loop was started or resumed with.
	Secrets []string `json:"secrets,omitempty"`
	// Providers stand for the project's settings that a reviewer is given, by host, as they were at the start or
	// when they were last approved.
	Providers map[string]string `json:"providers,omitempty"`
	// Path is the PATH of the terminal that they were given in, which a host may lack. It is kept as Allowed is.
	Path string `json:"path,omitempty"`
	// Shell is the one that they were written for, where a system has several. It is kept as Allowed is.
	Shell string `json:"shell,omitempty"`

	Clock    Clock    `json:"clock"`
	Meter    Meter    `json:"meter,omitzero"`
	Progress Progress `json:"progress,omitzero"`
	Work     Work     `json:"work,omitzero"`
	Branch   Branch   `json:"branch,omitzero"`
	Talk     Talk     `json:"talk,omitzero"`
	// Workers are those of a parallel run that have an item, while it runs.
	Workers []Worker `json:"workers,omitempty"`
	// Protected maps each protected file to the hash that it had at the start, or that the user or a pull gave it.
	Protected   map[string]string `json:"protected,omitempty"`
	Credentials Credentials       `json:"credentials,omitempty"`
	Denied      []string          `json:"denied,omitempty"`
	// Notices are repeated at the ending, and Feedback goes into the next prompt.
	Notices  Notices `json:"notices,omitempty"`
	Feedback Notices `json:"forAgent,omitempty"`

	// Resumes counts the times that the loop was made to go on, which tells one of its endings from another.
	Resumes int `json:"resumes,omitempty"`
	// Ousted is the session that was running a loop here until this one, or this owner, took its place.
	Ousted string `json:"ousted,omitempty"`
	// Spoken means that the user has said something since the loop stopped.
	Spoken bool `json:"spoken,omitempty"`
	// Unannounced means that the loop stopped outside its session, which has not been told yet.
	Unannounced bool `json:"unannounced,omitempty"`

	Found Found `json:"-"`
}

// Owner is the conversation or runner that drives a loop.
type Owner struct {
	Session string `json:"session,omitempty"`
	Host    string `json:"host,omitempty"`
	Turn    string `json:"turn,omitempty"`
	// Engaged means that the owner is at work on the loop, so a new turn there is an interruption.
	Engaged bool `json:"engaged,omitempty"`
	// Witness is the session that was seen at work on a loop before any had claimed it.
	Witness string `json:"witness,omitempty"`
	// Gone means that the conversation was cleared or quit.
	Gone bool `json:"gone,omitempty"`
	// Runner means that `ralph-loop run` drives the loop.
	Runner bool `json:"runner,omitempty"`
	// Parallel means that its agents work in forks, and the project's own files stay the user's.
	Parallel bool `json:"parallel,omitempty"`
	// Position is the host's place in its transcript.
	Position string `json:"position,omitempty"`
	// Blocks counts the continuations in a row since the last tool call.
	Blocks int `json:"blocks,omitempty"`
	// Via names the hook registration that handled the last event, and Event is that event's hash.
	Via   string `json:"via,omitempty"`
	Event string `json:"event,omitempty"`
}

// Nobody reports whether the loop waits for a session to take it.
func (o Owner) Nobody() bool { return o.Session == "" && !o.Runner }

// Is reports whether a session is the owner.
func (o Owner) Is(session string) bool { return o.Session == session && !o.Runner }

// Repeats reports whether other brings the event that was handled last, through a second registration.
func (o Owner) Repeats(other Owner) bool {
	return o.Event != "" && o.Event == other.Event && o.Via != other.Via
}

// Progress is what earlier passes achieved, for comparison with the next.
type Progress struct {
	// Checks are the results for the tree as it stands, and Green the checks that have ever passed.
	Checks []Check  `json:"checks,omitempty"`
	Green  []string `json:"green,omitempty"`
	// Before has the results for the files that the work in hand began with, where they are known.
	Before []Check `json:"before,omitempty"`
	// Failures are the checks that the next prompt shows.
	Failures []Check          `json:"failures,omitempty"`
	Scores   Scores           `json:"scores,omitzero"`
	Criteria []CriterionState `json:"criteria,omitempty"`
	// Met lists the criteria that have ever been met, and Labels the most claims seen at or above each level.
	Met        []string `json:"met,omitempty"`
	Labels     []int    `json:"labels,omitempty"`
	Hypotheses []string `json:"hypotheses,omitempty"`
	// Reply is the fingerprint of the last reply.
	Reply string `json:"reply,omitempty"`

	// Good is where a rollback returns to, and Tree what the next pass starts from.
	Good Checkpoint `json:"good,omitzero"`
	Tree string     `json:"tree,omitempty"`
	// SinceGood holds the keys of the items that were finished after Good, whose work a rollback takes too.
	SinceGood []string `json:"sinceGood,omitempty"`
	// Undone lists the passes whose work the user has rolled back.
	Undone []int `json:"undone,omitempty"`
	// Last is where git stood before the pass under way. Start names the checkpoint of the latest start or resume.
	Last  Checkpoint `json:"last,omitzero"`
	Start string     `json:"start,omitempty"`
	// BeforeItem is where git stood before the item in hand, once that has taken more than a pass.
	BeforeItem Checkpoint `json:"beforeItem,omitzero"`
	// Original has the checks' own files as claims are held to them, and Accepted is the tree of the last accepted
	// item, or of the start. Both are empty in a loop that no command started.
	Original Checkpoint `json:"original,omitzero"`
	Accepted Checkpoint `json:"accepted,omitzero"`
	// First is the start, to which the checks that had no say in the accepted items are still held.
	First Checkpoint `json:"first,omitzero"`
	// Reviewed lists the checks' files whose changes since then a reviewer has accepted.
	Reviewed []string `json:"reviewed,omitempty"`
	// Reasons are for checks that have yet to run.
	Reasons []string `json:"reasons,omitempty"`
	// NoWork means that no pass on the work in hand has changed a file yet.
	NoWork bool `json:"noWork,omitempty"`
	// OwnFiles stands in for Original where there is no git: it has the hashes of those files.
	OwnFiles map[string]string `json:"ownFiles,omitempty"`
	// Claims has what went before the next claim, by the key of its item, or by "" for the whole task.
	Claims map[string]ClaimHistory `json:"claims,omitempty"`
	// Nested has a fingerprint of each submodule and other repository inside the project, by its folder.
	Nested map[string]string `json:"nested,omitempty"`
	// Broken has the checks that an item which was given up has left failing, with that item's id.
	Broken map[string]string `json:"broken,omitempty"`
	// InNested means that the item in hand has work in one of the Nested, which no branch can set aside.
	InNested bool  `json:"inNested,omitempty"`
	Waits    Waits `json:"waits,omitzero"`

	// Stalled and Unavailable count passes in a row. Tampered counts all that changed a protected file.
	Stalled     int `json:"stalled,omitempty"`
	Unavailable int `json:"unavailable,omitempty"`
	Tampered    int `json:"tampered,omitempty"`
}

// PassStart is the checkpoint from which the pass under way began.
func (p Progress) PassStart() Checkpoint {
	last := p.Last
	last.Tree = p.Tree
	return last
}

// ItemStart is the checkpoint from which the work on the item in hand began.
func (p Progress) ItemStart() Checkpoint { return cmp.Or(p.BeforeItem, p.PassStart()) }

// WorkStart is the checkpoint that the work in hand is measured from. An item may be from before a resume.
func (s State) WorkStart() Checkpoint {
	start := s.Progress.ItemStart()
	if s.Terms.Queue == nil || s.Progress.Accepted.Name == "" || s.Resumes > 0 && start.Name == s.Progress.Start {
		return s.Progress.Accepted
	}
	return start
}

// Worker is what one parallel worker is doing.
type Worker struct {
	Number int       `json:"worker"`
	Item   string    `json:"item"`
	Since  time.Time `json:"since"`
	// Waiting is what holds it up, such as a rate limit.
	Waiting string `json:"waiting,omitempty"`
}

// Clock measures the time that a loop has been active.
type Clock struct {
	Started time.Time `json:"started"`
	// Elapsed is the active time up to Updated, and PassBegan its value when this pass began.
	Updated   time.Time     `json:"updated"`
	Elapsed   time.Duration `json:"elapsed,omitempty"`
	PassBegan time.Duration `json:"passBegan,omitempty"`
}

// newID makes a loop's id from its start time.
func newID(now time.Time) string {
	id := []byte(now.UTC().Format("20060102-150405.000000"))
	id[15] = '-'
	return string(id)
}

// New returns a running loop that nobody owns yet.
func New(terms Terms, limit Limit, now time.Time) State {
	now = now.UTC()
	return State{ID: newID(now), Status: Running, Terms: terms, Limit: limit, Clock: Clock{Started: now, Updated: now}}
}

// Oust notes that the loop has taken the place of before, whose session may not know that yet.
func (s *State) Oust(before State) {
	if (before.Status.Active() || before.Unannounced) && before.Owner.Session != s.Owner.Session {
		s.Ousted = before.Owner.Session
	}
}

// Tick brings the clock up to now. Paused time, and a clock that was set back, add nothing.
func (s *State) Tick(now time.Time) {
	if s.Status.Active() {
		s.Clock.Elapsed += max(now.Sub(s.Clock.Updated), 0)
	}
	s.Clock.Updated = now.UTC()
}

// Stop pauses or ends the loop at the time given.
func (s *State) Stop(status Status, cause Cause, reason string, at time.Time) {
	s.Tick(at)
	s.Status, s.Cause, s.Reason = status, cause, reason
	s.Spoken, s.Unannounced, s.Workers = false, false, nil
}

// Restart makes a stopped loop run again, with a clean slate for the rules that count failures.
func (s *State) Restart(now time.Time) {
	s.Stop(Running, "", "", now)
	s.Resumes++
	s.Held, s.Doubts = nil, doubtsOf(s.Doubts, s.Work.doneKeys())
	s.Clock.PassBegan = s.Clock.Elapsed
	s.Progress.Stalled, s.Progress.Unavailable, s.Progress.Tampered = 0, 0, 0
	s.Progress.Waits.Holds = 0
	s.Work.retry()
}

// HasEvidence reports whether anything but the agent's word bears on the decision.
func (t Terms) HasEvidence() bool {
	return len(t.Verify)+len(t.Until)+len(t.Protect) > 0 ||
		t.Criteria != nil || t.Score != nil || t.Queue != nil || t.Rollback || t.Hypothesis || t.Review != nil ||
		t.Branch != ""
}

// ChecksAtStart reports whether the checks run once before the first pass. A plain start in a host does not wait.
func (s State) ChecksAtStart() bool {
	t := s.Terms
	return s.Owner.Runner || t.Score != nil || t.Queue != nil || t.Rollback || t.Branch != ""
}

// Patience is the number of passes allowed without progress, or 0 for any number.
func (s State) Patience() int {
	switch {
	case s.Terms.Patience != nil:
		return *s.Terms.Patience
	case s.Terms.HasEvidence() || s.Limit.Max == 0:
		return DefaultPatience
	}
	return 0
}

// WatchesTree reports whether passes are checkpointed and compared. A plain loop's are not.
func (s State) WatchesTree() bool { return s.Terms.HasEvidence() || s.Patience() > 0 }

// Timeout is how long one check may take.
func (t Terms) Timeout() time.Duration { return cmp.Or(t.CheckTimeout, DefaultCheckTimeout) }

// Tag is the exact text that declares the promise.
func (t Terms) Tag() string { return "<promise>" + t.Promise + "</promise>" }

// deniedKept bounds the list of refused calls that a report shows.
const deniedKept = 50

// NoteDenied adds a refused shell call to the list for the user, and reports whether it was new.
func (s *State) NoteDenied(call string) bool {
	if call = Clip(call, 1000); slices.Contains(s.Denied, call) || len(s.Denied) >= deniedKept {
		return false
	}
	s.Denied = append(slices.Clip(s.Denied), call)
	return true
}

// CountUnjudged counts a pass that ended just as the user stopped the loop, and returns its record.
func (s *State) CountUnjudged(reply Reply) *Record {
	s.Pass++
	return &Record{
		Loop: s.ID, Pass: s.Pass, At: s.Clock.Updated, Summary: reply.Summary,
		Used: s.Spend(), Left: s.Left(), Decision: s.Status, Reason: s.Reason,
	}
}

// Rebase takes over a new baseline, and keeps the history that came before it.
func (p *Progress) Rebase(baseline Progress) {
	p.Checks, p.Good, p.Tree, p.SinceGood = baseline.Checks, baseline.Good, baseline.Tree, nil
	p.Last, p.Start, p.BeforeItem = baseline.Last, baseline.Start, Checkpoint{}
	p.Green = slices.DeleteFunc(slices.Clone(baseline.Green), func(command string) bool {
		return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Command == command && c.Result == Failed })
	})
	if baseline.Before != nil {
		p.Before = baseline.Before
	}
	p.Scores.Current, p.Nested = baseline.Scores.Current, baseline.Nested
}

// StartFrom makes a checkpoint the one that the next pass begins with, and that a rollback returns to.
func (p *Progress) StartFrom(c Checkpoint) {
	p.Good, p.Last, p.Tree = c, c, c.Tree
	p.SinceGood, p.BeforeItem = nil, Checkpoint{}
}
