package loop

import (
	"slices"
)

// Without returns the names that are in none of some lists.
func Without(names []string, lists ...[]string) (left []string) {
	unwanted := setOf(slices.Concat(lists...))
	for _, name := range names {
		if !unwanted[name] {
			left = append(left, name)
		}
	}
	return left
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}
