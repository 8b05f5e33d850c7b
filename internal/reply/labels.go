package reply

import (
	"slices"
	"strings"
)

// label is one use of an evidence level in a line.
type label struct {
	level, start, end int
	// claimsNothing is set for a label that is only listed, counted, denied or replaced.
	claimsNothing bool
}

// countLabels counts the claims under each level.
func countLabels(prose string, levels []string) []int {
	if len(levels) == 0 {
		return nil
	}
	counts := make([]int, len(levels))
	for line := range strings.Lines(prose) {
		if strings.HasPrefix(line, ">") {
			continue
		}
		labels := labelsIn(line, levels)
		for i := range labels {
			from := 0
			if i > 0 {
				from = labels[i-1].end
				discountNeighbours(&labels[i-1], &labels[i], line[from:labels[i].start])
			}
			before := wordsOf(line[max(from, labels[i].start-32):labels[i].start])
			if before.last(1).has(negators) || before.last(2).hasPhrase("not yet|not be") {
				labels[i].claimsNothing = true
			}
		}
		for _, l := range labels {
			if !l.claimsNothing {
				counts[l.level]++
			}
		}
	}
	return counts
}

// discountNeighbours discounts labels that are only listed or tallied, and the old one in "ALLEGED → VERIFIED".
func discountNeighbours(first, second *label, between string) {
	if len(between) > 16 {
		return
	}
	w := wordsOf(strings.Trim(between, "0123456789 ,:;=()"))
	switch {
	case len(w) == 0 && strings.ContainsAny(between, "→⇒>"), len(w) == 1 && w.has(" to now "):
		first.claimsNothing = true
	case len(w) == 0, len(w) == 1 && w.has(" or and "):
		first.claimsNothing, second.claimsNothing = true, true
	}
}

// labelsIn finds levels as whole words, in capitals or as the criteria spell them.
func labelsIn(line string, levels []string) []label {
	var labels []label
	for level, name := range levels {
		for _, spelling := range slices.Compact([]string{name, strings.ToUpper(name)}) {
			for from := 0; spelling != ""; {
				skip := strings.Index(line[from:], spelling)
				if skip < 0 {
					break
				}
				start := from + skip
				from = start + len(spelling)
				if !hasWords(line[max(0, start-1):start]) && !hasWords(line[from:min(len(line), from+1)]) {
					labels = append(labels, label{level: level, start: start, end: from})
				}
			}
		}
	}
	slices.SortFunc(labels, func(a, b label) int { return a.start - b.start })
	// Where one level's name is inside another's, the earlier match stands.
	end := 0
	return slices.DeleteFunc(labels, func(l label) bool {
		overlaps := l.start < end
		end = max(end, l.end)
		return overlaps
	})
}
