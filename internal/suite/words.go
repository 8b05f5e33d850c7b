package suite

import (
	"slices"
	"strings"

	"ralph-loop/internal/shell"
)

// A list of patterns, prefixes or parts has spaces between them.

func matchesAny(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(p string) bool { return shell.Wildcard(p, name) })
}

func startsWithAny(text, prefixes string) bool {
	return matchesAny(strings.ReplaceAll(prefixes+" ", " ", "* "), text)
}

func containsAny(text, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

func endLine(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// minus returns the items that remain when each of others has taken away one of its like.
func minus(items, others []string) (rest []string) {
	counts := map[string]int{}
	for _, item := range others {
		counts[item]++
	}
	for _, item := range items {
		if counts[item]--; counts[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}
