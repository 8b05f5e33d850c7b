package state

import "ralph-loop/internal/loop"

// The types of a loop, under names that other programs can use.
type (
	// State is all that is known about one loop between two events.
	State = loop.State
	// Status is where a loop stands, or what was decided about a pass.
	Status = loop.Status
	// Record is one pass in the journal.
	Record = loop.Record
	// Terms say what "done" means, and what may be spent on it.
	Terms = loop.Terms
	// Budget caps what a loop may use.
	Budget = loop.Budget
	// Criteria are the conditions of "done", with their commands.
	Criteria = loop.Criteria
	// ScoreTerms say how passes are scored.
	ScoreTerms = loop.ScoreTerms
	// QueueSource names where a queue's items come from.
	QueueSource = loop.QueueSource
	// Reviewer gives the second opinion.
	Reviewer = loop.Reviewer
	// Limit is the number of passes allowed.
	Limit = loop.Limit
	// Owner is the session or runner that drives a loop.
	Owner = loop.Owner
	// Progress is what earlier passes achieved.
	Progress = loop.Progress
	// Check is a command and its result.
	Check = loop.Check
	// Usage is what the agent spent.
	Usage = loop.Usage
	// FileFacts say where a state file came from.
	FileFacts = loop.FileFacts
)

// The values of State.Status.
const (
	None            = loop.None
	Running         = loop.Running
	Waiting         = loop.Waiting
	Paused          = loop.Paused
	Cancelled       = loop.Cancelled
	Complete        = loop.Complete
	SafetyStop      = loop.SafetyStop
	HumanEscalation = loop.HumanEscalation
	PlateauStop     = loop.PlateauStop
	BudgetStop      = loop.BudgetStop
)
