package config

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

type node = yamldoc.Node

func parsePlan(content string) (*node, error) {
	if len(content) > yamldoc.MaxSize {
		return nil, yamldoc.FaultAt(1, "the plan is larger than %d KB; put a long work_queue in its own file",
			yamldoc.MaxSize>>10)
	}
	root, err := yamldoc.Parse(content)
	if err == nil && root.Empty() {
		err = yamldoc.FaultAt(1, "the plan is empty; `ralph-loop plan init` writes one to start from")
	}
	return root, err
}

// scalar returns the text of a node that must be a single value.
func (r *planReader) scalar(n *node) string {
	if !n.Empty() && n.Single() == "" {
		r.fail(n, "%s must be a single value, not a list or a mapping", cmp.Or(n.Key, "this"))
	}
	return n.Single()
}

// fold makes the spellings of one word equal.
func fold(word string) string {
	isSeparator := func(r rune) bool { return r == '_' || r == '-' || r == ' ' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(word), isSeparator), "")
}

// has reports whether a mapping has one of the keys, in any spelling.
func has(n *node, keys ...string) bool {
	known := func(pair *node) bool { return match(pair.Key, keys...) != "" }
	return n.IsMapping() && slices.ContainsFunc(n.Members(), known)
}

// match returns the known word that word is a spelling of, or "".
func match(word string, known ...string) string {
	for _, candidate := range known {
		if fold(candidate) == fold(word) {
			return candidate
		}
	}
	return ""
}

// fields are a mapping's values, under their known keys.
type fields map[string]*node

// first returns the text under the first of the keys that has any.
func (f fields) first(keys ...string) (text string) {
	for _, key := range keys {
		text = cmp.Or(text, f[key].Prose())
	}
	return text
}

// fields reads a mapping. A list of mappings counts as one.
func (r *planReader) fields(n *node, known ...string) fields {
	found := fields{}
	for _, mapping := range n.List() {
		if !mapping.IsMapping() {
			r.fail(n, "%s must be a mapping with keys such as %s and %s", cmp.Or(n.Key, "a plan"), known[0], known[1])
		}
		for _, pair := range mapping.Members() {
			key := match(pair.Key, known...)
			if key == "" {
				r.fail(pair, "unknown key %q; %s", pair.Key, adviseKey(pair.Key, known))
			} else if first := found[key]; first != nil && first.JSON() != pair.JSON() {
				r.fail(pair, "duplicate key %s disagrees with the one on line %d; keep one", key, first.Line)
			}
			if r.err != nil {
				return nil
			}
			found[key] = pair
		}
	}
	return found
}

// adviseKey also catches a key that is right but at the wrong level, and "max" for "maximum".
func adviseKey(key string, known []string) string {
	spelledOut := strings.NewReplacer("maximum", "maximum", "max", "maximum").Replace(fold(key))
	if closest := cmp.Or(text.Closest(key, known), text.Closest(spelledOut, known)); closest != "" {
		return "did you mean " + closest + "?"
	}
	if closest := text.Closest(spelledOut, budgetKeys()); closest != "" {
		return "did you mean " + closest + ", under budgets?"
	}
	if closest := text.Closest(key, concurrencyKeys()); closest != "" {
		return "did you mean " + closest + ", under concurrency?"
	}
	if closest := text.Closest(key, planKeys()); closest != "" {
		return "did you mean " + closest + ", with no indentation?"
	}
	return "the keys here are " + strings.Join(known, ", ")
}

// choice returns the one of the known words that a node holds, or "" if it is empty.
func (r *planReader) choice(n *node, known ...string) string {
	value := r.scalar(n)
	if word := match(value, known...); word != "" || value == "" {
		return word
	}
	advice := "use " + strings.Join(known, ", ")
	if closest := text.Closest(value, known); closest != "" {
		advice = "did you mean " + closest + "?"
	}
	r.fail(n, "unknown %s %q; %s", n.Key, value, advice)
	return ""
}

// switchWord reads the ways of writing true and false.
func switchWord(text string) (on, ok bool) {
	switch fold(text) {
	case "true", "yes", "on", "enabled":
		return true, true
	case "false", "no", "off", "disabled":
		return false, true
	}
	return false, false
}

// saysNone is true for a value that says there is no such thing.
func saysNone(text string) bool {
	return match(strings.TrimSuffix(text, "."),
		"none", "n/a", "never", "not possible", "impossible", "unavailable", "irreversible", "no rollback") != ""
}
