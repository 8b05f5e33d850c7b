package loop

import (
	"slices"
	"time"
)

// State is all that is known about one loop between two events, and the ways in which that changes. Checks,
// Allowance, Verdicts and Words each answer one kind of question about it.
type State struct {
	// ID sorts by start time.
	ID     string `json:"id"`
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Basis is what stands behind the last claim that held. In a queue, each item has its own.
	Basis Basis `json:"basis,omitzero"`
	// Reviewed means that a reviewer passed the completion, and Doubts are what the user must accept first.
	Reviewed bool   `json:"reviewed,omitempty"`
	Doubts   Doubts `json:"doubts,omitempty"`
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
		Used: s.Allowance().Used(), Left: s.Allowance().Left(), Decision: s.Status, Reason: s.Reason,
	}
}
