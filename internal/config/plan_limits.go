package config

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

func budgetKeys() []string {
	return []string{"maximum_outer_iterations", "maximum_inner_iterations", "maximum_no_improvement",
		"token_limit", "time_limit", "cost_limit", "tool_call_limit"}
}

func concurrencyKeys() []string { return []string{"single_writer_rule", "isolated_parallel_groups"} }

// budgets reads each value as its flag would, so that both take the same spellings.
func (r *planReader) budgets(n *node) {
	fields := r.fields(n, budgetKeys()...)
	names := []string{"max-iterations", "max-attempts", "max-no-improvement",
		"max-tokens", "max-time", "max-cost", "max-tool-calls"}
	for i, key := range budgetKeys() {
		value := r.scalar(fields[key])
		if value == "" || match(value, "none", "unlimited") != "" {
			continue
		}
		var alone Request
		switch err := named(names[i]).set(&alone, value); {
		case err != nil:
			r.fail(fields[key], "%s %.60q %s", key, value, loop.AsReason(err))
		case names[i] != "max-attempts" || r.Terms.Queue != nil:
			r.set(names[i], value)
		case r.MaxIterations == nil:
			r.set("max-iterations", alone.Terms.MaxAttempts)
		default:
			r.warn("with no work_queue, maximum_outer_iterations limits the passes, and %s has no effect", key)
		}
	}
	if limit, open := r.MaxIterations, r.said.pending(); limit != nil && *limit > 0 && *limit < open {
		r.warn("maximum_outer_iterations allows %s for %s", loop.Count(*limit, "pass"), loop.Count(open, "item"))
	}
}

func (s stated) pending() int { return len(loop.NewBoard(s.queue).IDs(loop.Pending)) }

func (r *planReader) concurrency(n *node) {
	fields := r.fields(n, concurrencyKeys()...)
	rule := fields["single_writer_rule"].Prose()
	if on, isSwitch := switchWord(rule); isSwitch || saysNone(rule) {
		r.said.manyWriters = !on
	} else {
		r.addToTask("Rule for writing", rule)
	}
	r.groups(fields["isolated_parallel_groups"])
}

func (r *planReader) groups(n *node) {
	if n.Empty() || saysNone(n.Text) {
		return
	}
	groups := n.List()
	if !slices.ContainsFunc(groups, func(group *node) bool { return group.Text == "" }) {
		groups = []*node{n}
	}
	idOf := map[string]string{}
	for _, item := range r.said.queue.Items {
		idOf[item.Title], idOf[strings.TrimPrefix(item.ID, "#")] = item.ID, item.ID
		idOf[item.Alias], idOf[strings.TrimPrefix(item.Alias, "#")] = item.ID, item.ID
	}
	for _, item := range r.said.queue.Items {
		idOf[item.ID] = item.ID
	}
	for _, group := range groups {
		var ids []string
		for _, member := range group.List() {
			if member.Text == "" {
				r.fail(member, "a parallel group is a list of item ids")
			}
			if idOf[member.Text] == "" {
				r.warn("isolated_parallel_groups names %s, which is not in the work_queue", member.Text)
			}
			ids = append(ids, cmp.Or(idOf[member.Text], member.Text))
		}
		r.Terms.Groups = append(r.Terms.Groups, ids)
	}
}

func (r *planReader) rollback(n *node) {
	text := r.scalar(n)
	on, isSwitch := switchWord(text)
	r.said.noWayBack = saysNone(text)
	r.set("rollback", on || !isSwitch && !r.said.noWayBack && !refusal().MatchString(text))
	if r.Terms.Rollback && !isSwitch && isCommand(text) {
		r.warn("rollback restores the loop's own checkpoint; %q is not run", text)
	}
}

// refusal tells "do not roll back" from "roll back if the tests do not pass".
var refusal = text.Pattern(
	`(?i)^(manual|(no|not|none|never|do not|don't|without|disabled|off|unnecessary|by hand)([ ,;:.]|$))`)

// ending has a group for each ending, named or described, in the order in which they are decided.
var ending = text.Pattern(`(cancel|pause)|(safety|authority|hardstop)|(complet|verified|success|result|done|target)|` +
	`(queue|residual)|(plateau|noimprovement|noprogress|unchanged|stall)|(budget|limit|iteration)|` +
	`(human|escalat|blocked|unavailable)|(rollback)|(continue)`)

// precedence accepts any selection of the endings, so long as it is in that order.
func (r *planReader) precedence(n *node) {
	const ours = "safety_stop, complete, queue_exhausted, plateau_stop, budget_stop, human_escalation"
	entries := n.List()
	if n.Text != "" {
		entries = nil
		isBreak := func(c rune) bool { return strings.ContainsRune(",;>→\n", c) }
		for name := range strings.FieldsFuncSeq(n.Text, isBreak) {
			entries = append(entries, &node{Line: n.Line, Text: strings.Trim(name, " -")})
		}
	}
	reached, previous := 0, ""
	for _, entry := range entries {
		name := entry.Prose()
		found := ending().FindStringSubmatch(fold(name))
		if found == nil {
			r.fail(entry, "exit_precedence has the unknown ending %q; use %s", name, ours)
			return
		}
		// A list whose items are all left undone ends in human_escalation too, so that has two places.
		const queueRank = 3
		rank := slices.Index(found[1:], found[0])
		if fold(name) == "humanescalation" && reached <= queueRank {
			rank = queueRank
		}
		if rank < reached {
			r.fail(entry, "exit_precedence puts %q after %q, but the order is fixed: %s", name, previous, ours)
		}
		reached, previous = rank, name
	}
}
