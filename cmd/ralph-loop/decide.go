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
		return usagef("a count cannot be negative\nGive 0 or more")
	}
	for _, text := range append([]string{g.current, g.score.Target, g.score.MinimumDelta}, earlier...) {
		if _, err := loop.ParseDecimal(text); err != nil && text != "" {
			return usagef("%w\nGive a score such as 0.9", err)
		}
	}
	if delta, _ := loop.ParseDecimal(g.score.MinimumDelta); delta.Sign() < 0 {
		return usagef("--minimum-delta cannot be negative\nGive 0 or more")
	}
	return nil
}

func (g given) facts() (loop.Facts, error) {
	earlier := strings.FieldsFunc(g.previous, func(r rune) bool { return r == ',' || r == ' ' })
	facts := loop.Facts{Unsafe: g.hardStop, Patience: g.patience, Claim: "the result is verified"}
	if err := g.check(earlier); err != nil {
		return facts, err
	}
	when := func(holds bool, text string) string {
		if holds {
			return text
		}
		return ""
	}
	for _, refusal := range []string{
		when(g.score.Target != "" && !g.score.Reached(g.current), "the score has not reached the target of "+g.score.Target),
		when(g.pending > 0, loop.Count(g.pending, "item")+" still pending"),
		when(!g.verified, "the result is not verified"),
	} {
		if refusal != "" {
			facts.Refusals = append(facts.Refusals, refusal)
		}
	}
	facts.Exhausted = when(g.pending == 0 && g.residuals > 0, "the queue is exhausted, with "+loop.Count(g.residuals, "residual item"))
	facts.Blocked = when(g.humanStop, "a person is needed")
	if facts.Spent, _ = (loop.State{Pass: g.iteration, Limit: loop.Limit{Max: g.limit}}).Spent(); g.exhausted {
		facts.Spent = "the budget is used up"
	}
	if g.current == "" {
		return facts, nil
	}
	var history loop.Scores
	for _, score := range append(earlier, g.current) {
		// With rollback a worse pass was undone, so the last good score is the best one.
		facts.Worse = when(g.rollback && g.score.Worse(score, history.Best), "the score went from "+history.Best+" to "+score)
		if facts.Stalled++; g.score.Observe(&history, score) {
			facts.Stalled = 0
		}
	}
	return facts, nil
}
