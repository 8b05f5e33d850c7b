package queue

import (
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// mostAncestors bounds the cost of a chain of parents, each of which adds to every issue below it.
const mostAncestors = 100

// isJSONLines reports whether content starts with a line that is a whole object, and then another object.
func isJSONLines(content string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(content), "\n")
	return strings.HasPrefix(strings.TrimSpace(rest), "{") && jsondoc.Check([]byte(first)) == nil
}

// readJSONLines reads one item from each line. Such a file is another program's export, as Beads' issues.jsonl
// is, and a mark that we wrote there would be lost at the next.
func (l *list) readJSONLines(content string) error {
	// As one array with the same line numbers.
	var array strings.Builder
	array.WriteString("[")
	for line := range text.Lines(content) {
		if line.Text != "" {
			if _, err := jsondoc.Parse([]byte(line.Text)); err != nil {
				return text.ErrorAt(line.Number, "in JSON Lines each line is one whole object, and this is not")
			}
			array.WriteString(line.Text + ",")
		}
		array.WriteString("\n")
	}
	doc, err := jsondoc.Parse([]byte(array.String() + "]"))
	if err != nil {
		return err
	}
	elements := slices.DeleteFunc(flatten(nil, doc.Root(), "", nil), l.isNoIssue)
	l.Markable, l.Reading = true, "JSON Lines"+marksInState
	if err := l.addAll(elements); err != nil {
		return err
	}
	for i := range l.entries {
		e := &l.entries[i]
		e.MarkInState, e.Description = true, strings.TrimSpace(e.Description+"\n"+elements[i].text("notes"))
	}
	if slices.ContainsFunc(elements, func(e element) bool { return e.get("issuetype").Exists() || e.hasLinks() }) {
		l.Reading = "Beads issues" + marksInState + ", and an issue that is closed counts as marked"
		return l.followBeadsLinks(elements)
	}
	return nil
}

// isNoIssue is true for the lines that Beads keeps for itself.
func (l *list) isNoIssue(e element) bool {
	const notWork = " message molecule gate event milestone convoy merge-request slot agent role rig "
	switch {
	case e.text("status") == "tombstone":
		l.leaveOut(loop.LeftOut{Why: "deleted"}, e.id())
	case among(notWork, e.text("issuetype")), e.text("status") == "pinned", e.text("type") == "memory",
		e.get("pinned").Raw() == "true", e.get("ephemeral").Raw() == "true":
		l.leaveOut(loop.LeftOut{Why: "not work"}, e.id())
	default:
		return false
	}
	return true
}

func (o object) hasLinks() bool {
	return slices.ContainsFunc(o.get("dependencies").Items(), func(link jsondoc.Value) bool {
		return newObject(link).get("dependsonid").Exists()
	})
}

// followBeadsLinks keeps the links that block. An epic with children is no item: it stands for them.
func (l *list) followBeadsLinks(elements []element) error {
	indexOf := map[string]int{}
	for i, e := range l.entries {
		indexOf[e.ID] = i
	}
	blockers, children, parent := map[int][]int{}, map[int][]int{}, map[int]int{}
	for i, e := range elements {
		for _, value := range e.get("dependencies").Items() {
			link := newObject(value)
			// As in Beads, an id that is not in the file blocks nothing.
			other, known := indexOf[link.text("dependsonid")]
			switch kind := link.text("type"); {
			case !known || other == i:
			case kind == "parent-child":
				parent[i], children[other] = other, append(children[other], i)
			case kind == "" || among(" blocks conditional-blocks waits-for ", kind):
				blockers[i] = append(blockers[i], other)
			}
		}
	}
	isGroup := func(i int) bool { return len(children[i]) > 0 && elements[i].text("issuetype") == "epic" }
	inherited := map[int][]int{}
	for at := range children {
		inherited[at] = slices.DeleteFunc(slices.Clone(blockers[at]), func(other int) bool {
			// An epic often waits for its own children, who must not wait for each other because of that.
			above, has := parent[other]
			return has && above == at
		})
	}
	followed := 0
	for i := range l.entries {
		if isGroup(i) {
			continue
		}
		e := &l.entries[i]
		e.DependsOn = nil
		family, waitsFor := map[int]bool{}, slices.Clone(blockers[i])
		var headings []string
		for at, ok := i, true; ok && !family[at]; at, ok = parent[at] {
			if family[at] = true; len(family) > mostAncestors+1 {
				return text.Error(fmt.Sprintf("%s is nested in more than %d issues", e.ID, mostAncestors),
					`Put issues in order with links of the type "blocks"`)
			}
			if above := &l.entries[at]; at != i {
				headings, waitsFor = append(headings, above.Title), append(waitsFor, inherited[at]...)
				e.Skipped = e.Skipped || above.Skipped && !e.Done
			}
		}
		slices.Reverse(headings)
		e.Headings = strings.Join(headings, " > ")
		for waitsFor = slices.Concat(waitsFor, children[i]); len(waitsFor) > 0; waitsFor = waitsFor[1:] {
			if followed++; followed > maxDependencies {
				return errTooManyDependencies
			}
			switch other := waitsFor[0]; {
			case family[other]:
			case !isGroup(other):
				e.DependsOn = append(e.DependsOn, l.entries[other].ID)
			case !l.entries[other].Done:
				waitsFor = append(waitsFor, children[other]...)
			}
			family[waitsFor[0]] = true
		}
	}
	var kept []entry
	for i, e := range l.entries {
		if isGroup(i) {
			l.leaveOut(loop.LeftOut{Why: "epics, whose children are the items"}, e.ID)
		} else {
			kept = append(kept, e)
		}
	}
	l.entries = kept
	return nil
}
