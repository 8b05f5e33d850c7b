package queue

import (
	"cmp"
	"slices"
	"strconv"
)

// orderByStage makes each parallel_group wait for the lower ones. An item in no group, or in group 0, goes alone
// at its place in the file.
func (l *list) orderByStage() error {
	type stage struct {
		number  float64
		members []int
	}
	var stages, groups []*stage
	byNumber := map[float64]*stage{}
	for i, e := range l.entries {
		number, err := strconv.ParseFloat(cmp.Or(e.stage, "0"), 64)
		if err != nil {
			l.warn("the parallel_group %q is no number, so the groups do not order the work", e.stage)
			return nil
		}
		s := byNumber[number]
		if s == nil {
			s = &stage{number: number}
			stages = append(stages, s)
			if number > 0 {
				byNumber[number], groups = s, append(groups, s)
			}
		}
		s.members = append(s.members, i)
	}
	if len(groups) == 0 {
		return nil
	}
	l.Reading += ", in the order of its parallel_group numbers"
	slices.SortFunc(groups, func(a, b *stage) int { return cmp.Compare(a.number, b.number) })
	var earlier []string
	total := 0
	for _, s := range stages {
		if s.number > 0 {
			s, groups = groups[0], groups[1:]
		}
		if total += len(earlier) * len(s.members); total > maxDependencies {
			return errTooManyDependencies
		}
		for _, i := range s.members {
			l.entries[i].DependsOn = slices.Concat(l.entries[i].DependsOn, earlier)
		}
		for _, i := range s.members {
			if !l.entries[i].Skipped {
				earlier = append(earlier, l.entries[i].ID)
			}
		}
	}
	return nil
}
