package config

import (
	"cmp"
	"os/exec"
	"strings"

	"ralph-loop/internal/criteria"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

// isCommand tells a command from prose, which is never run. A "command" key needs no such test.
func isCommand(text string) bool {
	if queue.IsCommand(text) {
		return true
	}
	// A program of the user's own counts if it is installed, and stands alone or before a path.
	program, rest, _ := strings.Cut(text, " ")
	if rest != "" && (strings.Contains(rest, " ") || !strings.ContainsAny(strings.TrimSuffix(rest, "."), "./")) {
		return false
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func (r *planReader) rubric(n *node) {
	if n.IsMapping() && len(n.Pairs) == 1 && has(n, "file", "set", "criteria") {
		n = n.Pairs[0]
	}
	name := cmp.Or(r.find(n.Single()), n.Single())
	switch _, _, err := criteria.Load(r.root, name); {
	case saysNone(name) || n.Empty():
	case err == nil:
		r.set("criteria", name)
	case r.find(name) == "" && (n.Text == "" || strings.Contains(n.Text, " ")):
		r.Terms.Criteria = &loop.Criteria{Name: "plan", List: r.criteria(n)}
	default:
		r.fail(n, "quality_rubric: %v", err)
	}
}

// criteria reads a rubric that the plan spells out itself.
func (r *planReader) criteria(n *node) (list []loop.Criterion) {
	seen := map[string]bool{}
	add := func(name string, entry *node) {
		criterion := r.criterion(name, entry)
		if seen[fold(criterion.Name)] {
			r.fail(entry, "quality_rubric has %q twice; keep one", criterion.Name)
		}
		seen[fold(criterion.Name)] = true
		list = append(list, criterion)
	}
	for _, item := range n.List() {
		if !item.IsMapping() || has(item, "name", "command") {
			add("", item)
			continue
		}
		for _, pair := range item.Members() {
			add(pair.Key, pair)
		}
	}
	return list
}

// criterion reads "text", "name: threshold", or a mapping with the name in it or as its key.
func (r *planReader) criterion(name string, n *node) loop.Criterion {
	switch {
	case !n.IsMapping() && name == "":
		return loop.Criterion{Name: n.Prose()}
	case !n.IsMapping():
		return loop.Criterion{Name: name, Threshold: n.Prose()}
	}
	fields := r.fields(n, "name", "threshold", "command")
	command := r.scalar(fields["command"])
	if name = cmp.Or(fields["name"].Prose(), name, command); name == "" {
		r.fail(n, "a criterion needs a name")
	}
	return loop.Criterion{Name: name, Threshold: fields["threshold"].Prose(), Command: command}
}

func (r *planReader) metric(n *node) {
	switch text := n.Single(); {
	case saysNone(text):
	case isCommand(text):
		r.set("score", text)
	case n.IsMapping():
		r.score(n)
	default:
		r.said.metric = r.addToTask("Measure progress by", n.Prose())
		r.warn("progress_metric %s", onlyTold)
	}
}

func (r *planReader) score(n *node) {
	fields := r.fields(n, "command", "direction", "minimum_delta")
	if fields["command"].Empty() {
		r.fail(n, "progress_metric has no command; give one, or describe the metric in a sentence")
	}
	r.set("score", r.scalar(fields["command"]))
	if word := r.choice(fields["direction"], "maximize", "minimize", "maximise", "minimise", "max", "min"); word != "" {
		r.set("minimize", strings.HasPrefix(word, "min"))
	}
	if delta := fields["minimum_delta"]; !delta.Empty() {
		if number, err := loop.ParseDecimal(delta.Text); err == nil && number.Sign() >= 0 {
			r.set("minimum-delta", number)
		} else {
			r.fail(delta, "minimum_delta must be a number of 0 or more, such as 0.01")
		}
	}
}

const onlyTold = "does not read as a command, so it is only told to the agent; to have it run, write {command: ...}"

// A word before the relation may name the metric, but more than one may be a condition of their own.
var comparison = text.Pattern(`(?s)^\s*[^\s<>]*\s*([<>]=?)(.*)`)

func (r *planReader) threshold(n *node) {
	given := n.Prose()
	relation, number := cutRelation(given)
	target, err := loop.ParseDecimal(strings.TrimSuffix(number, "%"))
	switch score := r.Terms.Score; {
	case saysNone(given):
	case err != nil && text.IsVariable(given):
		r.fail(n, "acceptance_threshold is %s, an unexpanded variable; write its value instead", given)
	case err != nil && score != nil && n.IsMapping():
		r.fail(n, `acceptance_threshold must be a number, or text such as ">= 0.9"`)
	case err != nil || score == nil:
		r.said.threshold = r.addToTask("Acceptance threshold", given)
		if score != nil || err == nil {
			r.warn("acceptance_threshold is only told to the agent; " +
				"it is enforced when it is a number and progress_metric is a command")
		}
	case relation == "<" || relation == ">":
		r.fail(n, "a target is reached when the score equals it; write %q with the first score that is good enough",
			relation+"=")
	case r.Entries.Has("minimize") && relation != "" && score.Minimize != (relation == "<="):
		r.fail(n, "acceptance_threshold %q disagrees with the direction of progress_metric", given)
	default:
		r.set("target-score", target)
		if relation == "<=" {
			r.set("minimize", true)
		}
	}
}

// cutRelation splits ">= 0.9", "coverage >= 90" or "at most 5" into its relation and the rest.
func cutRelation(text string) (relation, rest string) {
	text = strings.NewReplacer(
		"≥", ">=", "at least", ">=", "minimum:", ">=", "min:", ">=",
		"≤", "<=", "at most", "<=", "maximum:", "<=", "max:", "<=",
		"target:", "", "value:", "", "score:", "").Replace(strings.ToLower(text))
	if found := comparison().FindStringSubmatch(text); found != nil {
		return found[1], strings.TrimSpace(found[2])
	}
	return "", strings.TrimSpace(text)
}

func (r *planReader) verification(n *node) {
	var words []string
	for _, item := range n.List() {
		switch {
		case saysNone(item.Text):
		case item.IsMapping() && (item == n || len(item.Pairs) > 1 || !strings.Contains(item.Members()[0].Key, " ")):
			for _, command := range r.fields(item, "command")["command"].List() {
				r.set("verify", r.scalar(command))
			}
		case isCommand(item.Text):
			r.set("verify", item.Text)
		default:
			words = append(words, item.Prose())
			r.warn("verification_method %q %s", item.Prose(), onlyTold)
		}
	}
	r.said.verification = r.addToTask("Verify by", strings.Join(words, "; "))
}
