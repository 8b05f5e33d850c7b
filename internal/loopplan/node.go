package loopplan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

// node is a scalar, a list or a mapping. Scalars stay text, as they were written. A nil node is an absent one.
type node struct {
	// key is the node's key in its mapping, and line the line of that key.
	key  string
	line int
	text string
	// merged are the pairs that came from a "<<" key, which the mapping's own override.
	items, pairs, merged []*node
	// weight is roughly the node's size with its aliases written out.
	weight int
}

func (n *node) fault(format string, args ...any) error { return faultAt(n.line, format, args...) }

func faultAt(line int, format string, args ...any) error {
	return &text.LineError{Line: line, Cause: fmt.Sprintf(format, args...)}
}

func (n *node) isMapping() bool { return n != nil && len(n.pairs)+len(n.merged) > 0 }

func (n *node) empty() bool { return n == nil || n.text == "" && len(n.items) == 0 && !n.isMapping() }

// list lets one value stand for a list of one.
func (n *node) list() []*node {
	switch {
	case n.empty():
		return nil
	case n.items != nil:
		return n.items
	}
	return []*node{n}
}

// members returns a mapping's pairs, with those merged in that it does not override.
func (n *node) members() []*node {
	all, seen := slices.Clone(n.pairs), map[string]bool{}
	for _, pair := range n.pairs {
		seen[pair.key] = true
	}
	for _, pair := range n.merged {
		if !seen[pair.key] {
			seen[pair.key] = true
			all = append(all, pair)
		}
	}
	return all
}

// single returns the text of a value, or of a list of one. Any other shape has none.
func (n *node) single() string {
	switch {
	case n == nil:
		return ""
	case len(n.items) == 1:
		return n.items[0].text
	}
	return n.text
}

// scalar returns the text of a node that must be a single value.
func (r *reader) scalar(n *node) string {
	if !n.empty() && n.single() == "" {
		r.fail(n, "%s must be a single value, not a list or a mapping", cmp.Or(n.key, "this"))
	}
	return n.single()
}

// prose turns any shape into one run of text.
func (n *node) prose() string {
	if n.empty() {
		return ""
	}
	var parts []string
	for _, item := range n.items {
		parts = append(parts, item.prose())
	}
	for _, pair := range n.members() {
		parts = append(parts, strings.TrimSuffix(pair.key+": "+pair.prose(), ": "))
	}
	return n.text + strings.Join(parts, "; ")
}

func (n *node) json() string {
	var parts []string
	for _, item := range n.items {
		parts = append(parts, item.json())
	}
	for _, pair := range n.members() {
		parts = append(parts, jsondoc.Quote(pair.key)+":"+pair.json())
	}
	switch {
	case n.isMapping():
		return "{" + strings.Join(parts, ",") + "}"
	case n.items != nil:
		return "[" + strings.Join(parts, ",") + "]"
	case n.text == "":
		return "null"
	}
	return jsondoc.Quote(n.text)
}

// fold makes the spellings of one word equal.
func fold(word string) string {
	isSeparator := func(r rune) bool { return r == '_' || r == '-' || r == ' ' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(word), isSeparator), "")
}

// has reports whether a mapping has one of the keys, in any spelling.
func (n *node) has(keys ...string) bool {
	known := func(pair *node) bool { return match(pair.key, keys...) != "" }
	return n.isMapping() && slices.ContainsFunc(n.members(), known)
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
		text = cmp.Or(text, f[key].prose())
	}
	return text
}

// fields reads a mapping. A list of mappings counts as one.
func (r *reader) fields(n *node, known ...string) fields {
	found := fields{}
	for _, mapping := range n.list() {
		if !mapping.isMapping() {
			r.fail(n, "%s must be a mapping with keys such as %s and %s", cmp.Or(n.key, "a plan"), known[0], known[1])
		}
		for _, pair := range mapping.members() {
			key := match(pair.key, known...)
			if key == "" {
				r.fail(pair, "unknown key %q; %s", pair.key, adviseKey(pair.key, known))
			} else if first := found[key]; first != nil && first.json() != pair.json() {
				r.fail(pair, "duplicate key %s disagrees with the one on line %d; keep one", key, first.line)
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
func (r *reader) choice(n *node, known ...string) string {
	value := r.scalar(n)
	if word := match(value, known...); word != "" || value == "" {
		return word
	}
	advice := "use " + strings.Join(known, ", ")
	if closest := text.Closest(value, known); closest != "" {
		advice = "did you mean " + closest + "?"
	}
	r.fail(n, "unknown %s %q; %s", n.key, value, advice)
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
