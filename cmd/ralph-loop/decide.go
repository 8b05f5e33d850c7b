package main

import (
	"flag"
	"strings"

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

func decide(argv []string) error {
	var g given
	if _, err := parseFlags(argv, 0, g.define); err != nil {
		return err
	}
	facts, err := g.facts()
	if err != nil {
		return err
	}
	decision, reason := loop.Decide(facts)
	return printJSON(struct {
		Decision loop.Status `json:"decision"`
		Reason   string      `json:"reason"`
	}{decision, reason})
}

func (g *given) define(flags *flag.FlagSet) {
	flags.IntVar(&g.iteration, "iteration", 0, "")
	flags.IntVar(&g.limit, "max-iterations", loop.DefaultLimit, "")
	flags.IntVar(&g.patience, "max-no-improvement", loop.DefaultPatience, "")
	flags.IntVar(&g.pending, "queue-remaining", 0, "")
	flags.IntVar(&g.residuals, "residuals", 0, "")
	flags.StringVar(&g.current, "current-score", "", "")
	flags.StringVar(&g.previous, "previous-scores", "", "")
	flags.StringVar(&g.score.Target, "target-score", "", "")
	flags.StringVar(&g.score.MinimumDelta, "minimum-delta", loop.DefaultMinimumDelta, "")
	flags.BoolVar(&g.score.Minimize, "minimize", false, "")
	flags.StringVar(&g.hardStop, "hard-stop", "", "")
	flags.BoolVar(&g.verified, "verified", false, "")
	flags.BoolVar(&g.exhausted, "budget-exhausted", false, "")
	flags.BoolVar(&g.humanStop, "human-stop", false, "")
	flags.BoolVar(&g.rollback, "rollback", false, "")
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
	facts.Spent, _ = loop.State{Pass: g.iteration, Limit: loop.Limit{Max: g.limit}}.Spent()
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
