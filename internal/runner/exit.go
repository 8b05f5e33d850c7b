package runner

import "ralph-loop/internal/loop"

// The exit statuses of a run. After a signal it is 128 plus the signal's number.
const (
	exitComplete = iota
	exitFailure
	_ // a usage error
	exitBudget
	exitPlateau
	exitEscalation
	exitSafety
	exitCancelled
	exitPaused
	exitWaitedOut
	exitAccount
	exitDenied
)

// haltError is the runner's own reason to stop a loop between two decisions.
type haltError struct {
	Status loop.Status
	Cause  loop.Cause
	Reason string
	Exit   int
}

func (h *haltError) Error() string { return h.Reason }

// paused is a haltError that leaves the loop to be resumed.
func paused(cause error, exit int) *haltError {
	return &haltError{loop.Paused, loop.Obstructed, loop.AsReason(cause), exit}
}

func exitFor(status loop.Status) int {
	switch status {
	case loop.Complete:
		return exitComplete
	case loop.BudgetStop:
		return exitBudget
	case loop.PlateauStop:
		return exitPlateau
	case loop.HumanEscalation:
		return exitEscalation
	case loop.SafetyStop:
		return exitSafety
	case loop.Cancelled, loop.None:
		return exitCancelled
	}
	return exitPaused
}
