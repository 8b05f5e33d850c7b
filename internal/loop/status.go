// Package loop holds the rules: from a state and a pass's evidence to a decision, the next state and
// the next prompt. It touches no file, clock or process.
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

// Active reports whether the loop will take another pass without the user's help.
func (s Status) Active() bool { return s == Running || s == Waiting }
