package review

import (
	"cmp"

	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
)

// Reviewer is the loop's reviewer, with its own host filled in.
func Reviewer(s loop.State) loop.Reviewer {
	reviewer := *s.Terms.Review
	if reviewer.Command == "" {
		reviewer.Host = cmp.Or(reviewer.Host, s.Owner.Host)
	}
	return reviewer
}

// Providers returns State.Providers as the project's files are now. The loop's own host may change with a resume.
func Providers(root string, terms loop.Terms) map[string]string {
	if terms.Review == nil || terms.Review.Command != "" {
		return nil
	}
	lines := map[string]string{}
	for _, name := range hosts.Names() {
		if name != cmp.Or(terms.Review.Host, name) {
			continue
		}
		if line := ProviderLine(name, root); line != "" {
			lines[name] = line
		}
	}
	return lines
}
