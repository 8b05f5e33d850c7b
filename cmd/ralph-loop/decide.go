package main

import (
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/loop"
)

// given is what an orchestrator knows about a pass of its own loop.
type given struct {
	iteration, limit, patience, pending, residuals int

	score             loop.ScoreTerms
	current, previous string
	hardStop          string

	verified, exhausted, humanStop, rollback bool
}

const decideHelp = `Applies the loop's decision table to facts that you give, and prints the decision and its
reason as JSON. It reads and changes no loop.

Example:
  ralph-loop decide --iteration 3 --current-score 0.71 --previous-scores 0.70,0.705 --max-no-improvement 2`

func decideCommand() *cli.Command {
	var g given
	return &cli.Command{
		Name: "decide", Usage: "apply the decision table to your own facts",
		ArgsUsage: "--iteration N [facts]", Description: decideHelp,
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "iteration", Destination: &g.iteration, HideDefault: true,
				Usage: "`N` passes are finished"},
			&cli.IntFlag{Name: "max-iterations", Destination: &g.limit, Value: loop.DefaultLimit,
				Usage: "the limit is `N`; 0 is unlimited"},
			&cli.BoolFlag{Name: "verified", Destination: &g.verified, Usage: "the result was checked, and holds"},
			&cli.StringFlag{Name: "current-score", Destination: &g.current, Usage: "this pass's score is `X`"},
			&cli.StringFlag{Name: "previous-scores", Destination: &g.previous,
				Usage: "the earlier ones were `X,Y`, oldest first"},
			&cli.StringFlag{Name: "target-score", Destination: &g.score.Target, Usage: "the score to reach is `X`"},
			&cli.BoolFlag{Name: "minimize", Destination: &g.score.Minimize, Usage: "a lower score is better"},
			&cli.StringFlag{Name: "minimum-delta", Destination: &g.score.MinimumDelta, Value: loop.DefaultMinimumDelta,
				Usage: "a gain of `X` is progress"},
			&cli.IntFlag{Name: "max-no-improvement", Destination: &g.patience, Value: loop.DefaultPatience,
				Usage: "`N` passes may make no progress; 0 is any"},
			&cli.IntFlag{Name: "queue-remaining", Destination: &g.pending, HideDefault: true,
				Usage: "`N` items are pending"},
			&cli.IntFlag{Name: "residuals", Destination: &g.residuals, HideDefault: true,
				Usage: "`N` items were given up"},
			&cli.BoolFlag{Name: "budget-exhausted", Destination: &g.exhausted,
				Usage: "time, tokens, cost or tool calls are used up"},
			&cli.StringFlag{Name: "hard-stop", Destination: &g.hardStop,
				Usage: "a safety or authority rule was broken, for this `REASON`"},
			&cli.BoolFlag{Name: "human-stop", Destination: &g.humanStop, Usage: "a person is needed"},
			&cli.BoolFlag{Name: "rollback", Destination: &g.rollback, Usage: "undo a pass that made the score worse"},
		},
		Action: noWords(g.decide),
	}
}

func (g *given) decide() error {
	facts, err := g.facts()
	if err != nil {
		return err
	}
	decision, _, reason := loop.Decide(facts)
	return printJSON(struct {
		Decision loop.Status `json:"decision"`
		Reason   string      `json:"reason"`
	}{decision, reason})
}

func (g given) check(earlier []string) error {
	if min(g.iteration, g.limit, g.patience, g.pending, g.residuals) < 0 {
		return misuse("a count cannot be negative", "Give 0 or more")
	}
	for _, text := range append([]string{g.current, g.score.Target, g.score.MinimumDelta}, earlier...) {
		if _, err := loop.ParseDecimal(text); err != nil && text != "" {
			return misuse(err.Error(), "Give a score such as 0.9")
		}
	}
	if delta, _ := loop.ParseDecimal(g.score.MinimumDelta); delta.Sign() < 0 {
		return misuse("--minimum-delta cannot be negative", "Give 0 or more")
	}
	return nil
}

func (g given) facts() (loop.Facts, error) {
	earlier := strings.FieldsFunc(g.previous, func(r rune) bool { return r == ',' || r == ' ' })
	facts := loop.Facts{Unsafe: g.hardStop, Patience: g.patience, Claim: "the result is verified"}
	if err := g.check(earlier); err != nil {
		return facts, err
	}
	if g.score.Target != "" && !g.score.Reached(g.current) {
		facts.Refusals = append(facts.Refusals, "the score has not reached the target of "+g.score.Target)
	}
	if g.pending > 0 {
		facts.Refusals = append(facts.Refusals, loop.Count(g.pending, "item")+" still pending")
	} else if g.residuals > 0 {
		facts.Exhausted = loop.QueueExhausted(g.residuals)
	}
	if !g.verified {
		facts.Refusals = append(facts.Refusals, "the result is not verified")
	}
	if g.humanStop {
		facts.Blocked = "a person is needed"
	}
	facts.Spent, _ = loop.State{Pass: g.iteration, Limit: loop.Limit{Max: g.limit}}.Allowance().Spent()
	if g.exhausted {
		facts.Spent = "the budget is used up"
	}
	if g.current == "" {
		return facts, nil
	}
	var history loop.Scores
	for i, score := range append(earlier, g.current) {
		// With rollback a worse pass was undone, so the last good score is the best one.
		if i == len(earlier) && g.rollback && g.score.Worse(score, history.Best) {
			facts.Worse = "the score went from " + history.Best + " to " + score
		}
		facts.Stalled++
		if g.score.Observe(&history, score) {
			facts.Stalled = 0
		}
	}
	return facts, nil
}
