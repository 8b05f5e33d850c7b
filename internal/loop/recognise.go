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
	known := w.Places()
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
	known = w.Places()
	for _, item := range items {
		if i, ok := known[item.Key]; ok && item.Done && w.Items[i].hasOpenBox(*item) {
			item.Done = false
		}
	}
}

// hasOpenBox reports whether a box that the loop has to see ticked is open, and only has ticked notes below it.
func (record ItemState) hasOpenBox(item Item) bool {
	var parents []string
	for _, step := range item.Steps {
		if step.Parent && !step.Done {
			parents = append(parents, step.Title)
		}
	}
	if len(parents) == 0 || record.Done {
		return false
	}
	return len(record.Steps) == 0 && record.StepsDone == 0 ||
		slices.ContainsFunc(Match(record.Steps, parents), func(j int) bool { return j >= 0 })
}

// excuseIn returns a ticked line of an item to which the agent has added that it was not done, or "".
func (record ItemState) excuseIn(item Item) string {
	pinned := strings.ToLower(record.Title + "\n" + strings.Join(record.Steps, "\n"))
	var lines []string
	if item.ByWording {
		lines = append(lines, item.Title)
	}
	for _, step := range item.Steps {
		if len(record.Steps) > 0 && slices.Contains(Match(record.Steps, []string{step.Title}), 0) {
			lines = append(lines, step.Title)
		}
	}
	for _, line := range lines {
		for _, words := range []string{"skipped", "not done", "deferred", "won't do", "not implemented"} {
			// "(3 passed, 1 skipped)" is no excuse.
			before, _, found := strings.Cut(strings.ToLower(line), words)
			before = strings.TrimRight(before, " *_")
			if found && !strings.Contains(pinned, words) && strings.TrimRight(before, "([-—–:~") != before {
				return line
			}
		}
	}
	return ""
}

// Match returns, for each title of before, the index in after of the one that names the same work, or -1.
func Match(before, after []string) []int {
	type pair struct {
		i, j     int
		likeness float64
	}
	var pairs []pair
	reach := max(mostCompared/max(len(before), 1), 10)
	wordings, holders := make([]wording, len(after)), map[string][]int{}
	for j, title := range after {
		wordings[j] = wordingOf(title)
		for _, word := range wordings[j] {
			holders[word] = append(holders[word], j)
		}
	}
	found, taken := make([]int, len(before)), make([]bool, len(after))
	for i, title := range before {
		found[i] = -1
		old, head := wordingOf(title), headOf(title)
		for _, j := range likeliest(old, holders, reach) {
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

// likeliest returns, in order, the indexes of at most some titles that share a word with one. Rare words go first.
func likeliest(title wording, holders map[string][]int, most int) (found []int) {
	for _, word := range slices.SortedFunc(slices.Values(title), func(a, b string) int {
		return len(holders[a]) - len(holders[b])
	}) {
		found = append(found, holders[word][:min(len(holders[word]), max(most-len(found), 0))]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// lost lists the item's pinned criteria and steps that its source no longer has.
func (record ItemState) lost(item Item) []string {
	criteria := lostCriteria(record.Acceptance, item.Acceptance)
	return append(criteria, Without(record.lostSteps(item), criteria)...)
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
