package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
)

const dependencyKeys = " dependson dependencies deps depends blockedby prerequisites "

func parseJSON(raw []byte) (*list, error) {
	doc, err := jsondoc.Parse(raw)
	if err != nil {
		return nil, err
	}
	root, found := newObject(doc.Root()), &list{markable: true}
	elements, err := found.locate(root)
	if err != nil {
		return nil, err
	}
	if len(elements) > maxItems {
		return nil, errTooMany(elements[maxItems].value.Line())
	}
	found.entries = make([]entry, 0, len(elements))
	dependencies := 0
	for i, e := range elements {
		if err := found.add(e); err != nil {
			return nil, err
		}
		dependencies += len(found.entries[i].DependsOn)
		if dependencies > maxDependencies {
			return nil, text.ErrorAt(e.value.Line(), tooManyDependencies+"; split the list")
		}
	}
	found.addGates(root)
	if wrapped := root.get("prd"); wrapped.IsObject() {
		found.addGates(newObject(wrapped))
	}
	found.rewrite = func(marks []placedMark) []byte { return markJSON(doc, elements, marks) }
	return found, nil
}

func (l *list) addGates(o object) {
	found := checksOf(o)
	l.gates = append(l.gates, found.commands...)
	for _, text := range found.prose {
		l.warn("the check %q does not read as a command, so it is not run; if it is one, give it to --verify", text)
	}
}

func (l *list) add(e element) error {
	if !e.value.IsObject() {
		if !e.value.IsString() || scalarText(e.value) == "" {
			return text.ErrorAt(e.value.Line(), "an item must be an object or some text")
		}
		l.markable = false
		l.entries = append(l.entries, e.inGroups(loop.Item{Title: scalarText(e.value), Priority: noPriority}))
		return nil
	}
	if err := e.ambiguity(); err != nil {
		return err
	}
	item := loop.Item{ID: e.id(), DependsOn: e.dependencies()}
	e.describe(&item)
	if item.Title == "" {
		return text.ErrorAt(e.value.Line(), `an item has no "id", "title" or "description"`)
	}
	name := cmp.Or(item.ID, position(len(l.entries)))
	priority, known := priorityOf(e.text("priority"))
	item.Priority = priority
	if !known {
		l.warn("%s has the unknown priority %q, so it goes last; use a number", name, e.text("priority"))
	}
	if err := l.readMarkers(e.object, name, &item); err != nil {
		return err
	}
	l.entries = append(l.entries, e.inGroups(item))
	return nil
}

// id falls back on the object's key, for a list that is keyed by id.
func (o object) id() string {
	return cmp.Or(o.text("id", "storyid", "taskid", "featureid", "itemid", "key"), o.value.Key())
}

func (o object) describe(item *loop.Item) {
	item.Title = o.text("title", "name", "summary", "task", "story", "feature", "subject", "text", "content")
	var details []string
	for _, name := range [...]string{"description", "userstory", "details", "prompt", "goal", "objective"} {
		details = sentences(details, o.get(name))
	}
	if item.Title == "" && len(details) > 0 {
		item.Title, _, _ = strings.Cut(details[0], "\n")
		if item.Title == details[0] {
			details = details[1:]
		}
	}
	item.Title = cmp.Or(strings.TrimSpace(item.Title), o.text("file", "path"), item.ID)
	item.Description = strings.Join(details, "\n")

	for _, f := range o.fields {
		switch f.name {
		case "acceptancecriteria", "acceptance", "criteria", "successcriteria", "definitionofdone", "donewhen",
			"steps", "stepstoverify", "subtasks", "tasks", "tests", "testsrequired", "teststrategy":
			item.Acceptance = sentences(item.Acceptance, f.value)
		case "test":
			if assertions := newObject(f.value).get("assertions"); assertions.Exists() {
				f.value = assertions
			}
			item.Acceptance = sentences(item.Acceptance, f.value)
		}
	}
	found := checksOf(o)
	item.Commands, item.Acceptance = found.commands, append(item.Acceptance, found.prose...)
}

func (o object) dependencies() []string {
	var names []string
	for _, f := range o.fields {
		if !among(dependencyKeys, f.name) {
			continue
		}
		for name := range strings.SplitSeq(scalarText(f.value), ",") {
			names = append(names, strings.TrimSpace(name))
		}
		for _, element := range f.value.Items() {
			names = append(names, cmp.Or(scalarText(element), newObject(element).id()))
		}
	}
	return slices.DeleteFunc(names, meansNothing)
}

// inGroups gives an item the dependencies of its groups, and the priority of the nearest if it has none.
func (e element) inGroups(item loop.Item) entry {
	var names []string
	for _, group := range slices.Backward(e.groups) {
		names = append(names, group.id(), group.text("name", "title"))
		item.DependsOn = append(item.DependsOn, group.dependencies()...)
		if item.Priority == noPriority {
			item.Priority, _ = priorityOf(group.text("priority"))
		}
	}
	return entry{item, names}
}
