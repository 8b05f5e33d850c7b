package runner

import (
	"cmp"
	"slices"

	"ralph-loop/internal/loop"
)

// Share returns the keys of the items that shard index, counted from 1, of count takes. Items that
// depend on each other go to one shard. Marks have no bearing on the shares, but a share with
// nothing pending is empty.
func Share(items []loop.Item, index, count int) []string {
	var keys []string
	pending := false
	load := make([]int, min(count, len(items)))
	for _, group := range dependencyGroups(items) {
		lightest := slices.Index(load, slices.Min(load))
		load[lightest] += len(group)
		if lightest == index-1 {
			for _, item := range group {
				keys = append(keys, item.Key)
				pending = pending || !item.Done && !item.Skipped
			}
		}
	}
	if !pending {
		return nil
	}
	return keys
}

// dependencyGroups groups the items that dependencies connect, the largest group first.
func dependencyGroups(items []loop.Item) [][]loop.Item {
	leader, place := make([]int, len(items)), map[string]int{}
	for i, item := range items {
		leader[i], place[item.Key] = i, i
	}
	find := func(i int) int {
		for leader[i] != i {
			leader[i] = leader[leader[i]]
			i = leader[i]
		}
		return i
	}
	for i, item := range items {
		for _, key := range item.DependsOn {
			if other, ok := place[key]; ok {
				a, b := find(i), find(other)
				leader[max(a, b)] = min(a, b)
			}
		}
	}
	groups := make([][]loop.Item, len(items))
	for i, item := range items {
		groups[find(i)] = append(groups[find(i)], item)
	}
	groups = slices.DeleteFunc(groups, func(group []loop.Item) bool { return len(group) == 0 })
	slices.SortStableFunc(groups, func(a, b []loop.Item) int { return cmp.Compare(len(b), len(a)) })
	return groups
}
