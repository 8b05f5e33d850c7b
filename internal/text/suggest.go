package text

import "strings"

// Closest returns the candidate that word most likely misspells or shortens, or "" if none is near.
// Case and the separators "-" and "_" are ignored. Of equally near candidates the first wins.
func Closest(word string, candidates []string) string {
	typed := comparedRunes(word)
	if len(typed) == 0 {
		return ""
	}
	best, least := "", allowance(len(typed))+1
	for _, candidate := range candidates {
		folded := comparedRunes(candidate)
		if max(len(folded)-len(typed), len(typed)-len(folded)) >= least {
			continue
		}
		if edits := distance(typed, folded); edits < least {
			best, least = candidate, edits
		}
	}
	if best != "" || len(typed) < shortestPrefix {
		return best
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(string(comparedRunes(candidate)), string(typed)) {
			return candidate
		}
	}
	return ""
}

const shortestPrefix = 3

// allowance is the number of edits after which a word of this length is still recognisable.
func allowance(length int) int {
	switch {
	case length < 3:
		return 0
	case length < 6:
		return 1
	case length < 12:
		return 2
	}
	return 3
}

func comparedRunes(word string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(word)))
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
