package config

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

type node = yamldoc.Node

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

// fields returns a mapping's values, under their known keys. A list of mappings counts as one.
func (r *planReader) fields(n *node, known ...string) map[string]*node {
	found := map[string]*node{}
	for _, mapping := range n.List() {
		if !mapping.IsMapping() {
			r.fail(n, "%s must be a mapping with keys such as %s", cmp.Or(n.Key, "a plan"), known[0])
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
	key = strings.NewReplacer("maximum", "maximum", "max", "maximum").Replace(fold(key))
	places := []string{"", ", under budgets", ", under concurrency", ", with no indentation"}
	for i, keys := range [][]string{known, budgetKeys(), concurrencyKeys(), planKeys()} {
		if closest := text.Closest(key, keys); closest != "" {
			return "did you mean " + closest + places[i] + "?"
		}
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
