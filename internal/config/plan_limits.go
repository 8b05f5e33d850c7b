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
		if key == "cost_limit" {
			value = strings.TrimSpace(strings.TrimSuffix(strings.ToUpper(value), "USD"))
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
	if match(n.Text, "serial", "sequential", "single_writer", "none") != "" {
		return
	}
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
	switch {
	case n.IsMapping():
		groups = n.Members()
	case !slices.ContainsFunc(groups, func(group *node) bool { return group.Text == "" }):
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
		if len(group.Pairs) == 1 {
			group = group.Pairs[0]
		}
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
	text := n.Prose()
	if n.IsMapping() {
		fields := r.fields(n, "enabled", "strategy", "method", "description")
		enabled := fields["enabled"]
		if _, ok := switchWord(enabled.Prose()); !ok && !enabled.Empty() {
			r.fail(enabled, "enabled must be true or false")
		}
		text = cmp.Or(fields.first("enabled", "strategy", "method", "description"), "false")
	}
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

// precedence accepts any selection of the endings, so long as it is in the order in which they are decided.
func (r *planReader) precedence(n *node) {
	const ours = "safety_stop, complete, queue_exhausted, plateau_stop, budget_stop, human_escalation, " +
		"rollback, continue"
	if match(n.Text, "default", "standard") != "" {
		return
	}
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
		ranks := ranksOf(name)
		switch fits := slices.IndexFunc(ranks, func(rank int) bool { return rank >= reached }); {
		case ranks == nil:
			r.fail(entry, "exit_precedence has the unknown ending %q; use %s", name, ours)
		case fits < 0:
			r.fail(entry, "exit_precedence puts %q after %q, but the order is fixed: %s", name, previous, ours)
		default:
			reached, previous = ranks[fits], name
		}
	}
}

// ranksOf returns the rows of the decision table that an ending, named or described, can stand for.
func ranksOf(name string) []int {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(fold(name), word) })
	}
	switch {
	case mentions("safety", "authority", "hardstop"):
		return []int{1}
	case mentions("queue", "residual"):
		return []int{3}
	case mentions("plateau", "noimprovement", "noprogress", "unchanged", "stall"):
		return []int{4}
	case mentions("budget", "limit", "iteration"):
		return []int{5}
	case mentions("complet", "verified", "success", "desiredresult", "done", "target"):
		return []int{2}
	case mentions("cancel", "pause"):
		return []int{0}
	case fold(name) == "humanescalation":
		return []int{3, 6}
	case mentions("human", "escalat", "blocked", "unavailable"):
		return []int{6}
	case mentions("rollback"):
		return []int{7}
	case mentions("continue"):
		return []int{8}
	}
	return nil
}
