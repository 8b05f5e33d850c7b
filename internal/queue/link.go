package queue

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
)

const (
	maxWarnings     = 20
	maxDependencies = 5_000_000
	// maxCycleShown is the number of ids that a warning about a cycle lists.
	maxCycleShown = 8
)

var errTooManyDependencies = errors.New("the items have too many dependencies between them; split the list")

func position(index int) string { return "#" + strconv.Itoa(index+1) }

func (l *list) warn(format string, args ...any) {
	switch {
	case len(l.Warnings) < maxWarnings:
		l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
	case len(l.Warnings) == maxWarnings:
		l.Warnings = append(l.Warnings, "there are more warnings; mend these to see them")
	}
}

// fingerprint ignores spacing, and the emphasis and ticks with which people decorate finished work.
func fingerprint(texts ...string) string {
	hash := fnv.New64a()
	plain := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("*~✅✓✔\uFE0F", r) {
			return -1
		}
		return r
	}, strings.Join(texts, "\x00"))
	_, _ = hash.Write([]byte(plain))
	return "~" + strconv.FormatUint(hash.Sum64()%(1<<46), 36)
}

// assignKeys fills in each Key and ID. The first holder of an id keeps it as its key, so that a story added with
// a used id does not make the older one vanish.
func (l *list) assignKeys() {
	indexOf := make(map[string]int, len(l.entries))
	twins, holders := map[string]int{}, map[string]int{}
	taken := func(key string) bool { _, ok := indexOf[key]; return ok }
	for _, e := range l.entries {
		holders[e.ID]++
	}
	for i := range l.entries {
		item := &l.entries[i].Item
		key := item.ID
		switch {
		case item.ID == "" || item.ByWording:
			key, item.ByWording = fingerprint(item.Title), true
		case taken(key):
			l.warn("duplicate id %s: item %s has the id of item %s; give each its own",
				key, position(i), position(indexOf[key]))
		}
		if taken(key) && item.Line > 0 {
			// The text of a Markdown item changes as it is ticked.
			key += fingerprint(item.Title)
		} else if taken(key) {
			key += fingerprint(item.Title, item.Description)
		}
		for base := key; taken(key); {
			twins[base]++
			key = base + "~" + strconv.Itoa(twins[base]+1)
		}
		switch {
		case item.ID == "":
			item.ID = position(i)
		case item.ByWording && holders[item.ID] > 1:
			// Numbers that start again in each phase name no item.
			item.ID, item.Title = position(i), item.ID+": "+item.Title
		case item.Line > 0:
			item.Alias = position(i)
		}
		item.Key, indexOf[key] = key, i
	}
}

// link turns the names that the items depend on into keys.
func (l *list) link() (loop.Queue, error) {
	if err := l.orderByStage(); err != nil {
		return loop.Queue{}, err
	}
	items := make([]loop.Item, len(l.entries))
	edges := make([][]int, len(l.entries))
	named, total := l.names(), 0
	for i, e := range l.entries {
		items[i] = e.Item
		items[i].DependsOn = nil
		for _, name := range e.DependsOn {
			targets := named(name)
			total += len(targets)
			if total > maxDependencies {
				return loop.Queue{}, errTooManyDependencies
			}
			if len(targets) == 0 {
				l.warn("%s depends on %s, an unknown id", e.ID, name)
				items[i].DependsOn = append(items[i].DependsOn, name)
			}
			for _, target := range targets {
				items[i].DependsOn = append(items[i].DependsOn, l.entries[target].Key)
			}
			edges[i] = append(edges[i], targets...)
		}
	}
	l.warnOfCycles(edges)
	l.Items = items
	return l.Queue, nil
}

// names returns a look-up by id or, failing that, by id, title or group in any letter case.
func (l *list) names() func(string) []int {
	exact, loose := map[string][]int{}, map[string][]int{}
	for i, e := range l.entries {
		exact[e.ID] = append(exact[e.ID], i)
	}
	return func(name string) []int {
		if found := exact[name]; found != nil {
			return found
		}
		if len(loose) == 0 {
			for i, e := range l.entries {
				for _, alias := range append([]string{e.ID, e.Title}, e.groups...) {
					loose[strings.ToLower(alias)] = append(loose[strings.ToLower(alias)], i)
				}
			}
		}
		return slices.Compact(slices.Clone(loose[strings.ToLower(name)]))
	}
}

func (l *list) warnOfCycles(edges [][]int) {
	const finished = -1
	// depth is 0 for an item not yet seen, and its place in path, from 1, while it is there.
	depth := make([]int, len(edges))
	var path []string
	var visit func(int)
	visit = func(i int) {
		path = append(path, l.entries[i].ID)
		depth[i] = len(path)
		for _, next := range edges[i] {
			switch depth[next] {
			case finished:
			case 0:
				visit(next)
			default:
				cycle := path[depth[next]-1:]
				if len(cycle) > maxCycleShown {
					cycle = append(slices.Clip(cycle[:maxCycleShown]), "...")
				}
				l.warn("dependency cycle: %s -> %s", strings.Join(cycle, " -> "), cycle[0])
			}
		}
		depth[i], path = finished, path[:len(path)-1]
	}
	for i := range edges {
		if depth[i] == 0 {
			visit(i)
		}
	}
}
