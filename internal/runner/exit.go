package runner

import "ralph-loop/internal/loop"

// The exit statuses of a run. After a signal it is 128 plus the signal's number.
const (
	ExitComplete = iota
	ExitFailure
	_ // a usage error
	ExitBudget
	ExitPlateau
	ExitEscalation
	ExitSafety
	ExitCancelled
	ExitPaused
	ExitWaitedOut
	ExitAccount
	ExitDenied
)

// Halt is the runner's own reason to stop a loop between two decisions.
type Halt struct {
	Status loop.Status
	Reason string
	Exit   int
}

func (h *Halt) Error() string { return h.Reason }

// paused is a Halt that leaves the loop to be resumed.
func paused(cause error, exit int) *Halt { return &Halt{loop.Paused, loop.AsReason(cause), exit} }

func exitFor(status loop.Status) int {
	switch status {
	case loop.Complete:
		return ExitComplete
	case loop.BudgetStop:
		return ExitBudget
	case loop.PlateauStop:
		return ExitPlateau
	case loop.HumanEscalation:
		return ExitEscalation
	case loop.SafetyStop:
		return ExitSafety
	case loop.Cancelled, loop.None:
		return ExitCancelled
	}
	return ExitPaused
}
