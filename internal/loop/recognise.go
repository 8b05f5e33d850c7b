package loop

import (
	"cmp"
	"slices"
	"strings"
)

// Plans change as they are worked. These rules tell what is still there, in other words, from what is gone.

// mostCompared bounds the pairs of titles that one reading of a queue compares.
const mostCompared = 250_000

// Recognise gives each item that was reworded the key that the loop knows it by.
func (w Work) Recognise(items []*Item) {
	known := w.index()
	var strangers []*Item
	for _, item := range items {
		if _, ok := known[item.Key]; !ok && item.ByWording {
			strangers = append(strangers, item)
		}
		delete(known, item.Key)
	}
	var gone []ItemState
	var before, after []string
	for _, record := range w.Items {
		if _, missing := known[record.Key]; missing && strings.HasPrefix(record.Key, "~") {
			gone, before = append(gone, record), append(before, record.Title)
		}
	}
	for _, item := range strangers {
		after = append(after, item.Title)
	}
	for i, j := range Match(before, after) {
		if j >= 0 {
			strangers[j].Key = gone[i].Key
		}
	}
}

// Match returns, for each title of before, the index in after of the one that names the same work, or -1.
func Match(before, after []string) []int {
	type pair struct {
		i, j     int
		likeness float64
	}
	var pairs []pair
	reach := mostCompared / max(len(before), 1)
	wordings := make([]wording, len(after))
	for j, title := range after {
		wordings[j] = wordingOf(title)
	}
	found, taken := make([]int, len(before)), make([]bool, len(after))
	for i, title := range before {
		found[i] = -1
		old, head := wordingOf(title), headOf(title)
		for j := max(i-reach, 0); j < min(i+reach+1, len(after)); j++ {
			if likeness := old.likeness(wordings[j]); likeness > 0 {
				pairs = append(pairs, pair{i, j, likeness})
			} else if len(head) > 0 && slices.Equal(head, wordings[j][:min(len(head), len(wordings[j]))]) {
				pairs = append(pairs, pair{i, j, 0})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range pairs {
		if found[p.i] < 0 && !taken[p.j] {
			found[p.i], taken[p.j] = p.j, true
		}
	}
	return found
}

// lost lists the item's pinned criteria and steps that its source no longer has.
func (record ItemState) lost(item Item) []string {
	criteria := lostCriteria(record.Acceptance, item.Acceptance)
	return append(criteria, without(record.lostSteps(item), criteria)...)
}

// lostCriteria lists the pinned criteria that were removed or reworded. A tick or a note beside one is neither.
func lostCriteria(pinned, now []string) []string {
	if slices.Equal(pinned, now) {
		return nil
	}
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	present := plain(strings.Join(now, "\x00"))
	return slices.DeleteFunc(slices.Clone(pinned), func(criterion string) bool {
		unticked := plain(criterion)
		for _, box := range []string{"[ ]", "[x]", "[-]"} {
			unticked = strings.TrimPrefix(unticked, box)
		}
		return strings.Contains(present, strings.Trim(unticked, " ."))
	})
}

// lostSteps lists the pinned steps that were removed, or replaced by different work.
func (record ItemState) lostSteps(item Item) (lost []string) {
	if len(record.Steps) == 0 || slices.Equal(record.Steps, item.openSteps()) {
		return nil
	}
	now := make([]string, len(item.Steps))
	for i, step := range item.Steps {
		now[i] = step.Title
	}
	for i, j := range Match(record.Steps, now) {
		if j < 0 {
			lost = append(lost, record.Steps[i])
		}
	}
	return lost
}
