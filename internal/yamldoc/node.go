// Package yamldoc reads YAML as one tree of text, and changes single values without disturbing the rest.
package yamldoc

import (
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

// Node is a scalar, a list or a mapping. Scalars stay text, as they were written. A nil node is an absent one.
type Node struct {
	// Key is the node's key in its mapping. Line and Column, from 1 and in characters, are where that key is.
	Key          string
	Line, Column int
	Text         string
	// Bare means that the text has no quotes, so `true` and `2` are more than text.
	Bare         bool
	Items, Pairs []*Node
	// merged are the pairs that came from a "<<" key, which the mapping's own override.
	merged []*Node
	// flow means a mapping in braces.
	flow bool
	// weight is roughly the node's size with its aliases written out.
	weight int
}

// Fault is an error at the node's line.
func (n *Node) Fault(format string, args ...any) error { return text.ErrorAtf(n.Line, format, args...) }

// IsMapping reports whether the node has keys.
func (n *Node) IsMapping() bool { return n != nil && len(n.Pairs)+len(n.merged) > 0 }

// Empty reports whether the node is absent, null or has nothing in it.
func (n *Node) Empty() bool { return n == nil || n.Text == "" && len(n.Items) == 0 && !n.IsMapping() }

// List lets one value stand for a list of one.
func (n *Node) List() []*Node {
	switch {
	case n.Empty():
		return nil
	case n.Items != nil:
		return n.Items
	}
	return []*Node{n}
}

// Members returns a mapping's pairs, with those merged in that it does not override.
func (n *Node) Members() []*Node {
	all, seen := slices.Clone(n.Pairs), map[string]bool{}
	for _, pair := range n.Pairs {
		seen[pair.Key] = true
	}
	for _, pair := range n.merged {
		if !seen[pair.Key] {
			seen[pair.Key] = true
			all = append(all, pair)
		}
	}
	return all
}

// Single returns the text of a value, or of a list of one. Any other shape has none.
func (n *Node) Single() string {
	switch {
	case n == nil:
		return ""
	case len(n.Items) == 1:
		return n.Items[0].Text
	}
	return n.Text
}

// Prose turns any shape into one run of text.
func (n *Node) Prose() string {
	if n.Empty() {
		return ""
	}
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, item.Prose())
	}
	for _, pair := range n.Members() {
		parts = append(parts, strings.TrimSuffix(pair.Key+": "+pair.Prose(), ": "))
	}
	return n.Text + strings.Join(parts, "; ")
}

// JSON is the node with every scalar as a string, but for true and false.
func (n *Node) JSON() string {
	if n == nil {
		return "null"
	}
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, item.JSON())
	}
	for _, pair := range n.Members() {
		parts = append(parts, jsondoc.Quote(pair.Key)+":"+pair.JSON())
	}
	switch {
	case n.IsMapping():
		return "{" + strings.Join(parts, ",") + "}"
	case n.Items != nil:
		return "[" + strings.Join(parts, ",") + "]"
	case n.Text == "":
		return "null"
	case n.Bare && slices.Contains([]string{"true", "false"}, n.Text):
		return n.Text
	}
	return jsondoc.Quote(n.Text)
}
