package criteria

import (
	"fmt"
	"io"

	"ralph-loop/internal/text"
)

const (
	probeComments = "review-comments"
	probeCI       = "review-ci"
	probeApproval = "review-approval"

	exitMet         = 0
	exitUnmet       = 1
	exitPending     = 8 // as gh has it
	exitUnavailable = 75
	exitUnknown     = 127
)

// Probe asks gh about the current branch's pull request, prints the answer, and returns an exit status:
// 0 if the criterion is met, 1 if not, 8 while CI is pending, and 75 if it cannot be judged.
func Probe(name string, stdout io.Writer) int {
	var ask func(pullRequest) (int, string, error)
	var fields []string
	switch name {
	case probeComments:
		ask = openComments
	case probeCI:
		ask = ciState
	case probeApproval:
		ask, fields = approval, []string{"reviewDecision", "reviews"}
	default:
		_, _ = fmt.Fprintf(stdout, "There is no probe %q: use %s, %s or %s.\n",
			name, probeComments, probeCI, probeApproval)
		return exitUnknown
	}
	exit, answer := 0, ""
	pr, err := viewPullRequest(fields...)
	if err == nil {
		exit, answer, err = ask(pr)
	}
	if err != nil {
		exit, answer = exitUnavailable, err.Error()
	}
	_, _ = fmt.Fprintln(stdout, text.Printable(answer))
	return exit
}
