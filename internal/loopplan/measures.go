package loopplan

import (
	"cmp"
	"os/exec"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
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

func (r *reader) rubric(n *node) error {
	if n.isMapping() && len(n.pairs) == 1 && n.has("file", "set", "criteria") {
		n = n.pairs[0]
	}
	text, _ := n.scalar()
	builtIn := match(text, []string{"programming", "review", "investigation"})
	switch {
	case declinesAll(text) || n.empty():
		return nil
	case builtIn != "" || text != "" && r.find(text) != "":
		r.set("criteria", cmp.Or(builtIn, r.find(text)))
		return nil
	case n.text != "" && !strings.Contains(n.text, " "):
		if r.find("criteria/"+text+".criteria.md") == "" {
			return n.fault("quality_rubric %s is neither a file nor one of programming, review and investigation", text)
		}
		r.set("criteria", text)
		return nil
	}
	criteria := &loop.Criteria{Name: "plan"}
	seen := map[string]bool{}
	for _, item := range n.list() {
		entries := []*node{item}
		if item.isMapping() && !item.has("name", "criterion", "command") {
			entries = item.members()
		}
		for _, entry := range entries {
			name := ""
			if entry != item {
				name = entry.key
			}
			criterion, err := criterionOf(name, entry)
			if err != nil {
				return err
			}
			if seen[fold(criterion.Name)] {
				return entry.fault("quality_rubric has %q twice; keep one", criterion.Name)
			}
			seen[fold(criterion.Name)], criteria.List = true, append(criteria.List, criterion)
		}
	}
	r.Terms.Criteria = criteria
	return nil
}

// criterionOf reads "text", "name: threshold", or a mapping with the name in it or as its key.
func criterionOf(name string, n *node) (loop.Criterion, error) {
	if !n.isMapping() {
		if name == "" {
			return loop.Criterion{Name: n.prose()}, nil
		}
		return loop.Criterion{Name: name, Threshold: n.prose()}, nil
	}
	fields, err := n.fields("name", "threshold", "command", "criterion", "description")
	if err != nil {
		return loop.Criterion{}, err
	}
	command, err := fields["command"].scalar()
	description, threshold := fields["description"].prose(), fields["threshold"].prose()
	if description != "" && threshold != "" {
		threshold = description + ": " + threshold
	}
	criterion := loop.Criterion{
		Name:      cmp.Or(fields["name"].prose(), fields["criterion"].prose(), name, command),
		Threshold: cmp.Or(threshold, description),
		Command:   command,
	}
	if err == nil && criterion.Name == "" {
		err = n.fault("a criterion needs a name")
	}
	return criterion, err
}

func (r *reader) metric(n *node) error {
	if !n.isMapping() {
		text, err := n.scalar()
		switch {
		case declinesAll(text):
		case err == nil && isCommand(text):
			r.set("score", text)
		default:
			r.metricInWords(n.prose())
		}
		return nil
	}
	fields, err := n.fields("command", "direction", "minimum_delta", "minimize", "name", "description")
	if err != nil {
		return err
	}
	command, err := fields["command"].scalar()
	if err != nil {
		return err
	}
	if command == "" {
		r.metricInWords(n.prose())
		return nil
	}
	r.set("score", command)
	direction, err := fields["direction"].choice("maximize", "minimize", "maximise", "minimise", "max", "min", "higher", "lower", "up", "down")
	if err != nil {
		return err
	}
	minimize := strings.HasPrefix(direction, "min") || direction == "lower" || direction == "down"
	if given := fields["minimize"]; !given.empty() {
		on, ok := switchWord(given.text)
		if !ok || direction != "" && on != minimize {
			return given.fault("minimize must be true or false, and agree with direction")
		}
		minimize, direction = on, "given"
	}
	if delta := fields["minimum_delta"]; !delta.empty() {
		number, err := loop.ParseDecimal(delta.text)
		if err != nil || number.Sign() < 0 {
			return delta.fault("minimum_delta must be a number of 0 or more, such as 0.01")
		}
		r.set("minimum-delta", number)
	}
	if r.directed = direction != ""; r.directed {
		r.set("minimize", minimize)
	}
	r.tell("The score measures", cmp.Or(fields["description"].prose(), fields["name"].prose()))
	return nil
}

func (r *reader) metricInWords(text string) {
	r.said.metric = r.tell("Measure progress by", text)
	r.warn("progress_metric does not read as a command, so it is only told to the agent; to have it run, write {command: ...}")
}

func (r *reader) threshold(n *node) error {
	text := n.prose()
	if declinesAll(text) {
		return nil
	}
	relation, number := cutRelation(text)
	target, err := loop.ParseDecimal(strings.TrimSuffix(number, "%"))
	switch score := r.Terms.Score; {
	case strings.HasPrefix(text, "$") && strings.ToUpper(text) == text && err != nil && !strings.ContainsAny(text[1:], " .0123456789"):
		return n.fault("acceptance_threshold is %s, an unexpanded variable; write its value instead", text)
	case score == nil || err != nil:
		if n.isMapping() && score != nil {
			return n.fault(`acceptance_threshold must be a number, or text such as ">= 0.9"`)
		}
		r.said.threshold = r.tell("Acceptance threshold", text)
		if score != nil || err == nil {
			r.warn("acceptance_threshold is only told to the agent; it is enforced when it is a number and progress_metric is a command")
		}
	case relation == "<" || relation == ">":
		return n.fault("a target is reached when the score equals it; write %q with the first score that is good enough", relation+"=")
	case r.directed && relation != "" && score.Minimize != (relation == "<="):
		return n.fault("acceptance_threshold %q disagrees with the direction of progress_metric", text)
	default:
		r.set("target-score", target)
		if relation == "<=" {
			r.set("minimize", true)
		}
	}
	return nil
}

// cutRelation splits ">= 0.9", "coverage >= 90" or "at most 5" into its relation and the rest.
func cutRelation(text string) (relation, rest string) {
	text = strings.NewReplacer("≥", ">=", "≤", "<=", "at least", ">=", "at most", "<=", "minimum:", ">=", "maximum:", "<=",
		"min:", ">=", "max:", "<=", "target:", "", "value:", "", "score:", "").Replace(strings.ToLower(text))
	at := strings.IndexAny(text, "<>")
	// Words before the relation may name the metric, but more than one may be a condition of their own.
	if at < 0 || len(strings.Fields(text[:at])) > 1 {
		return "", strings.TrimSpace(text)
	}
	rest = strings.TrimPrefix(text[at+1:], "=")
	return text[at : len(text)-len(rest)], strings.TrimSpace(rest)
}

func (r *reader) verification(n *node) error {
	var words []string
	for _, item := range n.list() {
		switch {
		case declinesAll(item.text):
		case item.isMapping() && (item == n || len(item.pairs) > 1 || !strings.Contains(item.members()[0].key, " ")):
			fields, err := item.fields("command", "commands", "description", "name")
			if err != nil {
				return err
			}
			for _, command := range append(fields["command"].list(), fields["commands"].list()...) {
				text, err := command.scalar()
				if err != nil {
					return err
				}
				r.set("verify", text)
			}
			if text := cmp.Or(fields["description"].prose(), fields["name"].prose()); text != "" {
				words = append(words, text)
			}
		case isCommand(item.text):
			r.set("verify", item.text)
		default:
			words = append(words, item.prose())
			r.warn("verification_method %q does not read as a command, so it is only told to the agent; to have it run, write {command: ...}", item.prose())
		}
	}
	r.said.verification = r.tell("Verify by", strings.Join(words, "; "))
	return nil
}
