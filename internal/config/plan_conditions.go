package config

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/deny"
	"ralph-loop/internal/loop"
)

// Verdicts on a condition. Unknown means that the plan alone cannot settle it.
const (
	OK      = "ok"
	Fail    = "fail"
	Unknown = "unknown"
)

// Condition is one thing that must hold for a loop to be worth running. Detail is one line.
type Condition struct{ Name, Verdict, Detail string }

// Conditions judges the plan, always in the same order. It runs nothing.
func (p Plan) Conditions() []Condition {
	judge := func(name string, test func() (verdict, detail string)) Condition {
		verdict, detail := test()
		return Condition{name, verdict, strings.Join(strings.Fields(detail), " ")}
	}
	return []Condition{
		judge("queue or measurable objective", p.repeatable),
		judge("defined output and result", p.defined),
		judge("way to verify", p.verifiable),
		judge("threshold for improvement", p.hasThreshold),
		judge("bounded budgets", p.bounded),
		judge("isolated writes", p.isolated),
		judge("way back", p.reversible),
		judge("no repeated external effect", p.contained),
	}
}

func (p Plan) hasRubric() bool { return p.Terms.Criteria != nil || p.Criteria != "" }

func (p Plan) repeatable() (verdict, detail string) {
	mode, items := p.said.mode, len(p.said.queue.Items)
	measured := p.Terms.Score != nil || p.hasRubric()
	switch {
	case (mode == "batch" || mode == "mixed") && items == 0:
		return Fail, "mode " + mode + " needs a work_queue"
	case (mode == "refinement" || mode == "mixed") && !measured && p.said.metric == "":
		return Fail, "mode " + mode + " needs a progress_metric or a quality_rubric"
	case p.Terms.Queue != nil && p.said.pending() == 0:
		return Fail, "nothing in the work_queue is pending"
	case items > 1:
		return OK, "the work_queue has " + loop.Count(items, "item")
	case p.Terms.Score != nil:
		return OK, "progress_metric gives a score"
	case p.hasRubric():
		return OK, "quality_rubric gives criteria"
	case mode == "audit_fix_verify" && len(p.Terms.Verify) > 0:
		return OK, "verification_method shows when the audit is clean"
	case p.said.metric != "":
		return Unknown, "cannot judge a progress_metric in words; give a command that prints a number"
	}
	return Fail, "one pass would do; give a work_queue of more than one item, a progress_metric or a quality_rubric"
}

func (p Plan) defined() (verdict, detail string) {
	var missing []string
	if p.said.output == "" {
		missing = append(missing, "desired_output (what is made)")
	}
	if p.said.result == "" {
		missing = append(missing, "desired_result (what is then true)")
	}
	if missing != nil {
		return Fail, "give " + strings.Join(missing, " and ")
	}
	return OK, "desired_output and desired_result are given"
}

// commands lists what the loop itself would run on its passes, as far as the plan and its queue show.
func (p Plan) commands() []string {
	commands := slices.Concat(p.Terms.Verify, p.said.queue.Gates)
	if p.Terms.Score != nil {
		commands = append(commands, p.Terms.Score.Command)
	}
	if p.Terms.Criteria != nil {
		for _, criterion := range p.Terms.Criteria.List {
			if criterion.Command != "" {
				commands = append(commands, criterion.Command)
			}
		}
	}
	for _, item := range p.said.queue.Items {
		commands = append(commands, item.Commands...)
	}
	return commands
}

func (p Plan) verifiable() (verdict, detail string) {
	switch count := len(p.commands()); {
	case count > 0:
		return OK, "the work is checked by " + loop.Count(count, "command")
	case p.Criteria != "":
		return Unknown, "cannot judge until the commands of " + p.Criteria + " are resolved, at the start"
	case p.said.verification != "" || p.hasRubric():
		return Unknown, "cannot judge a method in words, which rests on the agent's word; " +
			"give verification_method a command"
	}
	return Fail, "give verification_method a command that fails while the work is wrong"
}

func mentioned(text string, stems ...string) string {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) }) {
			return word
		}
	}
	return ""
}

func (p Plan) aims() string { return p.said.output + " " + p.said.result + " " + p.said.headline }

func (p Plan) hasThreshold() (verdict, detail string) {
	word := mentioned(p.aims(), "improv", "better", "optimiz", "optimis", "polish", "enhanc", "refine", "faster")
	score, refines := p.Terms.Score, p.said.mode == "refinement" || p.said.mode == "mixed"
	switch {
	case score != nil && score.Target != "":
		return OK, "the target score is " + score.Target
	case p.said.threshold != "":
		return Unknown, "cannot judge an acceptance_threshold that no command measures"
	case p.hasRubric():
		return OK, "quality_rubric says what is good enough"
	case word != "":
		return Fail, `"` + word + `" has no end; give an acceptance_threshold or a quality_rubric`
	case refines, p.Terms.Queue == nil && (score != nil || p.said.metric != ""):
		return Fail, "nothing says what is good enough; give an acceptance_threshold or a quality_rubric"
	}
	return OK, "the plan asks for no open-ended improvement"
}

func (p Plan) bounded() (verdict, detail string) {
	var caps []string
	if p.MaxIterations != nil && *p.MaxIterations > 0 {
		caps = append(caps, loop.Count(*p.MaxIterations, "pass"))
	}
	budget := p.Terms.Budget
	for i, set := range []bool{budget.Time > 0, budget.Tokens > 0, budget.Cost > 0, budget.ToolCalls > 0} {
		if set {
			caps = append(caps, [...]string{"time", "tokens", "cost", "tool calls"}[i])
		}
	}
	if caps == nil {
		return Fail, "under budgets, give maximum_outer_iterations above 0, or a time, token, cost or tool call limit"
	}
	return OK, "capped by " + strings.Join(caps, ", ")
}

func (p Plan) isolated() (verdict, detail string) {
	if p.said.manyWriters {
		return Fail, "single_writer_rule is off, but a tree has one writer at a time; " +
			"turn it on, and use isolated_parallel_groups"
	}
	if len(p.Terms.Groups) == 0 {
		return OK, "one agent writes at a time"
	}
	return OK, "passes are serial, and under run --parallel each item has its own worktree"
}

func (p Plan) reversible() (verdict, detail string) {
	switch {
	case p.said.noWayBack:
		return Fail, "the plan says that there is no rollback; write rollback: true, or do this work once by hand"
	case p.said.inGitRepository && p.Terms.Rollback:
		return OK, "a pass that makes things worse is rolled back"
	case p.said.inGitRepository:
		return OK, "each pass is checkpointed, and `ralph-loop rollback` restores one"
	case p.Terms.Rollback:
		return Unknown, "cannot judge here: rollback needs a git repository, so run `git init` before the start"
	}
	return Fail, "there is no rollback and no git repository; run `git init`, and write rollback: true"
}

func (p Plan) contained() (verdict, detail string) {
	for _, command := range p.commands() {
		if _, external := deny.Match([]string{"external"}, command); external {
			return Fail, "`" + command + "` would act outside the project on every pass; run it once, after the loop"
		}
	}
	detail = "none of the plan's commands is a known push, publish or deploy"
	if word := mentioned(p.aims()+" "+p.said.verification, "deploy", "publish", "push", "send", "email"); word != "" {
		detail = `the plan says "` + word + `", which is for you to do once, after the loop`
	}
	return Unknown, "cannot judge what the agent or a script will do; " + detail
}
