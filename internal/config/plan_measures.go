package config

import (
	"cmp"
	"os/exec"
	"strings"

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
	text := n.Single()
	builtIn := match(text, "programming", "review", "investigation")
	switch {
	case saysNone(text) || n.Empty():
	case builtIn != "" || text != "" && r.find(text) != "":
		r.set("criteria", cmp.Or(builtIn, r.find(text)))
	case n.Text == "" || strings.Contains(n.Text, " "):
		r.Terms.Criteria = &loop.Criteria{Name: "plan", List: r.criteria(n)}
	case r.find("criteria/"+text+".criteria.md") != "":
		r.set("criteria", text)
	default:
		r.fail(n, "quality_rubric %s is neither a file nor one of programming, review and investigation", text)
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
		if !item.IsMapping() || has(item, "name", "criterion", "command") {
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
	if !n.IsMapping() {
		if name == "" {
			return loop.Criterion{Name: n.Prose()}
		}
		return loop.Criterion{Name: name, Threshold: n.Prose()}
	}
	fields := r.fields(n, "name", "threshold", "command", "criterion", "description")
	command := r.scalar(fields["command"])
	description, threshold := fields["description"].Prose(), fields["threshold"].Prose()
	if description != "" && threshold != "" {
		threshold = description + ": " + threshold
	}
	name = cmp.Or(fields.first("name", "criterion"), name, command)
	if name == "" {
		r.fail(n, "a criterion needs a name")
	}
	return loop.Criterion{Name: name, Threshold: cmp.Or(threshold, description), Command: command}
}

func (r *planReader) metric(n *node) {
	if !n.IsMapping() {
		switch text := n.Single(); {
		case saysNone(text):
		case text != "" && isCommand(text):
			r.set("score", text)
		default:
			r.metricInWords(n.Prose())
		}
		return
	}
	fields := r.fields(n, "command", "direction", "minimum_delta", "minimize", "name", "description")
	command := r.scalar(fields["command"])
	if command == "" {
		r.metricInWords(n.Prose())
		return
	}
	r.set("score", command)
	r.direction(fields["direction"], fields["minimize"])
	if delta := fields["minimum_delta"]; !delta.Empty() {
		if number, err := loop.ParseDecimal(delta.Text); err == nil && number.Sign() >= 0 {
			r.set("minimum-delta", number)
		} else {
			r.fail(delta, "minimum_delta must be a number of 0 or more, such as 0.01")
		}
	}
	r.addToTask("The score measures", fields.first("description", "name"))
}

// direction reads the two keys that can say which way the score improves.
func (r *planReader) direction(inWords, asSwitch *node) {
	word := r.choice(inWords,
		"maximize", "minimize", "maximise", "minimise", "max", "min", "higher", "lower", "up", "down")
	minimize := strings.HasPrefix(word, "min") || word == "lower" || word == "down"
	if !asSwitch.Empty() {
		on, ok := switchWord(asSwitch.Text)
		if !ok || word != "" && on != minimize {
			r.fail(asSwitch, "minimize must be true or false, and agree with direction")
		}
		minimize = on
	}
	if word != "" || !asSwitch.Empty() {
		r.set("minimize", minimize)
	}
}

const onlyTold = "does not read as a command, so it is only told to the agent; to have it run, write {command: ...}"

func (r *planReader) metricInWords(text string) {
	r.said.metric = r.addToTask("Measure progress by", text)
	r.warn("progress_metric %s", onlyTold)
}

var (
	variable = text.Pattern(`^\$[^\p{Ll}\d .]*$`)
	// A word before the relation may name the metric, but more than one may be a condition of their own.
	comparison = text.Pattern(`(?s)^\s*[^\s<>]*\s*([<>]=?)(.*)`)
)

func (r *planReader) threshold(n *node) {
	text := n.Prose()
	relation, number := cutRelation(text)
	target, err := loop.ParseDecimal(strings.TrimSuffix(number, "%"))
	switch score := r.Terms.Score; {
	case saysNone(text):
	case err != nil && variable().MatchString(text):
		r.fail(n, "acceptance_threshold is %s, an unexpanded variable; write its value instead", text)
	case err != nil && score != nil && n.IsMapping():
		r.fail(n, `acceptance_threshold must be a number, or text such as ">= 0.9"`)
	case err != nil || score == nil:
		r.said.threshold = r.addToTask("Acceptance threshold", text)
		if score != nil || err == nil {
			r.warn("acceptance_threshold is only told to the agent; " +
				"it is enforced when it is a number and progress_metric is a command")
		}
	case relation == "<" || relation == ">":
		r.fail(n, "a target is reached when the score equals it; write %q with the first score that is good enough",
			relation+"=")
	case r.Entries.Has("minimize") && relation != "" && score.Minimize != (relation == "<="):
		r.fail(n, "acceptance_threshold %q disagrees with the direction of progress_metric", text)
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
			fields := r.fields(item, "command", "commands", "description", "name")
			for _, command := range append(fields["command"].List(), fields["commands"].List()...) {
				r.set("verify", r.scalar(command))
			}
			if text := fields.first("description", "name"); text != "" {
				words = append(words, text)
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
