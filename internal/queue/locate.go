package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"

	"ralph-loop/internal/jsondoc"
)

// Keys that hold a list, likeliest first. Groups hold further lists, and side lists are work only if nothing else is.
const (
	workLists  = " userstories stories tasks features items workitems todos tickets "
	groupLists = " phases epics milestones sprints stages waves sections categories groups "
	sideLists  = " queue workqueue todo checklist backlog requirements steps issues prd plan "

	unlisted = len(workLists + groupLists + sideLists)
	// maxWrappers is how many objects deep a list is looked for.
	maxWrappers = 3
)

func listRank(name string) int {
	if at := strings.Index(workLists+groupLists+sideLists, " "+name+" "); at >= 0 && name != "" {
		return at
	}
	return unlisted
}

func isMainList(name string) bool { return listRank(name) < len(workLists+groupLists) }

// element is a member of a list, with the groups around it, outermost first.
type element struct {
	object
	groups []object
}

// candidate is a list that may be the queue.
type candidate struct {
	value       jsondoc.Value
	elements    []element
	tier, depth int
	rank        int
}

// Tiers of candidates, best first.
const (
	markedMain = iota
	hasPasses
	objectsMain
	objectsSide
	bareText
	empty
	notAQueue
)

func (c candidate) compare(other candidate) int {
	return cmp.Or(c.tier-other.tier, c.depth-other.depth, c.rank-other.rank)
}

// locate finds the work in a document, among decoys such as a list of known issues.
func (l *list) locate(root object) ([]element, error) {
	if root.value.IsArray() {
		return flatten(nil, root.value, "", nil), nil
	}
	candidates, err := search(nil, root, 0)
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, text.ErrorAt(root.value.Line(), `no story list was found; put the items in a "userStories" array`)
	}
	best := slices.MinFunc(candidates, candidate.compare)
	l.Reading = ` under "` + best.value.Key() + `"`
	var elements []element
	for _, c := range candidates {
		switch {
		case c.compare(best) == 0:
			elements = append(elements, c.elements...)
		case c.tier <= hasPasses:
			l.warn("the list %q is not part of the queue, which is %q", c.value.Key(), best.value.Key())
		}
	}
	return elements, nil
}

func search(found []candidate, within object, depth int) ([]candidate, error) {
	if err := within.ambiguity(); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, f := range within.fields {
		if seen[f.name] && listRank(f.name) != unlisted {
			continue
		}
		seen[f.name] = true
		if f.value.IsArray() || isMainList(f.name) && isKeyedList(f.value) {
			elements := flatten(nil, f.value, f.name, nil)
			if tier := tierOf(f.name, elements); tier != notAQueue {
				found = append(found, candidate{f.value, elements, tier, depth, listRank(f.name)})
			}
		} else if f.value.IsObject() && depth < maxWrappers {
			var err error
			if found, err = search(found, newObject(f.value), depth+1); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// isKeyedList is true for {"T-1": {...}} and {"backend": [...]}.
func isKeyedList(value jsondoc.Value) bool {
	members := value.Members()
	return len(members) > 0 && !slices.ContainsFunc(members, func(m jsondoc.Member) bool {
		return !m.Value.IsObject() && !m.Value.IsArray()
	})
}

func tierOf(name string, elements []element) int {
	some := func(test func(element) bool) bool { return slices.ContainsFunc(elements, test) }
	main, listed := isMainList(name), listRank(name) != unlisted
	objects := some(func(e element) bool { return e.value.IsObject() })
	passes := func(e element) bool { return e.get("passes").IsBool() }
	switch {
	case main && some(element.hasMarker):
		return markedMain
	case !among(" acceptancecriteria criteria qualitygates ", name) && some(passes):
		return hasPasses
	case main && objects:
		return objectsMain
	case listed && objects:
		return objectsSide
	case !among(workLists+"queue workqueue todo checklist steps ", name):
		return notAQueue
	case len(elements) > 0:
		return bareText
	}
	return empty
}

// flatten lists the items of a list in file order, descending into groups.
func flatten(into []element, value jsondoc.Value, name string, groups []object) []element {
	members := value.Items()
	for _, member := range value.Members() {
		members = append(members, member.Value)
	}
	for _, member := range members {
		if len(into) > maxItems {
			break
		}
		if member.IsArray() {
			into = flatten(into, member, name, groups)
			continue
		}
		o := newObject(member)
		inner := o.innerLists(name)
		if len(inner) == 0 {
			into = append(into, element{o, groups})
		}
		for _, f := range inner {
			into = flatten(into, f.value, f.name, append(slices.Clip(groups), o))
		}
	}
	return into
}

// innerLists returns the lists that make o a group within the list called outer. A story's own subtasks do not.
func (o object) innerLists(outer string) []field {
	var inner []field
	for _, f := range o.fields {
		if !f.value.IsArray() && !isKeyedList(f.value) || !isMainList(f.name) {
			continue
		}
		children := f.value.Items()
		objects := !f.value.IsArray() || slices.ContainsFunc(children, jsondoc.Value.IsObject)
		isMarked := func(child jsondoc.Value) bool { return newObject(child).hasMarker() }
		var isGroup bool
		switch {
		case among(groupLists, outer):
			isGroup = objects || !o.hasMarker() && len(children) == 0
		case !objects:
		case strings.HasSuffix(f.name, "stories"):
			isGroup = true
		case !o.hasMarker():
			isGroup = !strings.HasSuffix(outer, "stories") || slices.ContainsFunc(children, isMarked)
		}
		if isGroup {
			inner = append(inner, f)
		}
	}
	return inner
}
