// Package loop holds the rules: from a state and a pass's evidence to a decision and the next state. It touches no
// file, clock or process.
package loop

// Status is where a loop stands, or what was decided about a pass.
type Status string

// States of a loop that has not ended.
const (
	None    Status = "none"
	Running Status = "running"
	Waiting Status = "waiting"
	Paused  Status = "paused"
)

// Endings.
const (
	Cancelled       Status = "cancelled"
	SafetyStop      Status = "safety_stop"
	Complete        Status = "complete"
	HumanEscalation Status = "human_escalation"
	PlateauStop     Status = "plateau_stop"
	BudgetStop      Status = "budget_stop"
)

// Decisions that keep a loop running.
const (
	Rollback Status = "rollback"
	Continue Status = "continue"
)

// Cause is why a loop stopped, or why a pass was decided as it was. Rules go by it; a reason is for people.
type Cause string

// The rows of the decision table.
const (
	Unsafe     Cause = "unsafe"
	Unverified Cause = "unverified"
	ClaimHolds Cause = "claimHolds"
	Exhausted  Cause = "exhausted"
	Stalled    Cause = "stalled"
	Spent      Cause = "spent"
	Blocked    Cause = "blocked"
	Stuck      Cause = "stuck"
	Worse      Cause = "worse"
	Unfinished Cause = "unfinished"
)

// Causes of a stop outside the table.
const (
	Requested   Cause = "requested"
	Interrupted Cause = "interrupted"
	RateLimited Cause = "rateLimited"
	// Obstructed means that the host, the agent or the machine cannot take another pass.
	Obstructed Cause = "obstructed"
	// Untrusted means that the state file alone may not keep the loop running.
	Untrusted   Cause = "untrusted"
	FileDeleted Cause = "fileDeleted"
	Replaced    Cause = "replaced"
	// Displaced means that the work at hand was taken away, and Undone that the user rolled back a complete loop.
	Displaced Cause = "displaced"
	Undone    Cause = "undone"
	// FollowedUp means that the user gave a complete loop more to do.
	FollowedUp Cause = "followedUp"
)

// Active reports whether the loop will take another pass without the user's help.
func (s Status) Active() bool { return s == Running || s == Waiting }

// InWords says in plain words what a status means. It is empty for one that is plain already.
func (s Status) InWords() string {
	switch s {
	case HumanEscalation:
		return "needs you"
	case PlateauStop:
		return "no progress"
	case BudgetStop:
		return "limit reached"
	case SafetyStop:
		return "safety rule broken"
	}
	return ""
}

// Label is the status with its plain words, as in "human_escalation (needs you)".
func (s Status) Label() string {
	if words := s.InWords(); words != "" {
		return string(s) + " (" + words + ")"
	}
	return string(s)
}

// GivesWayTo reports whether a loop can be stopped with another status. One that has ended keeps its ending.
func (s Status) GivesWayTo(next Status) bool {
	return next != "" && s.Active() || s == Paused && next == Cancelled
}
