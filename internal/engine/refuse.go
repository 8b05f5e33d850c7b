package engine

import (
	"cmp"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/check"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// Measurable refuses a cap that a host could not enforce.
func Measurable(budget loop.Budget, traits *host.Traits) error {
	var flag, what string
	switch {
	case traits == nil:
		return nil
	case budget.Tokens > 0 && !traits.Tokens:
		flag, what = "--max-tokens", "tokens"
	case budget.Cost > 0 && !traits.Cost:
		flag, what = "--max-cost", "cost"
	case budget.ToolCalls > 0 && !traits.ToolCalls:
		flag, what = "--max-tool-calls", "tool calls"
	default:
		return nil
	}
	instead := "--max-time"
	if traits.Tokens {
		instead = "--max-tokens or --max-time"
	} else if traits.ToolCalls {
		instead = "--max-tool-calls or --max-time"
	}
	why := cmp.Or(traits.Unmetered, traits.Title+" does not report "+what+" in time")
	return text.Error(flag+" cannot be enforced: "+why, "Use "+instead+" instead")
}

// refuseHiddenFailures refuses a check that can pass when it should not, or never can.
func refuseHiddenFailures(s loop.State) error {
	for _, command := range s.Checks().Commands() {
		if err := check.SyntaxError(s.Shell, command); err != nil {
			return err
		}
		if cause, instead := shell.HiddenStatus(command); cause != "" && roleOf(s, command) != "Score" {
			return text.Error("`"+text.Visible(command)+"` can pass although a part of it fails: "+cause,
				"Its output is logged anyway, so use `"+text.Visible(instead)+"`")
		}
	}
	return nil
}

// checkReviewer refuses a loop whose reviewer could never answer, or whose budget it would escape.
func checkReviewer(root string, s loop.State) error {
	if s.Terms.Review == nil {
		return nil
	}
	reviewer := review.Reviewer(s)
	switch {
	case reviewer.Host != "":
		traits := agent.Program{Host: reviewer.Host}.Traits()
		return cmp.Or(Measurable(s.Terms.Budget, &traits), review.Installed(reviewer, root, host.Route{}))
	case reviewer.Command != "":
		return review.Installed(reviewer, root, host.Route{})
	case s.Owner.Runner:
		return text.Error("--review means the loop's own host, and this run has none",
			"Name a reviewer with --review-with HOST or --review-cmd CMD")
	}
	// Its host is known only once a session takes the loop.
	return nil
}
