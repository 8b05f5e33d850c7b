package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const dependencyKeys = " dependson dependencies deps depends blockedby prerequisites "

func (l *list) readJSON(raw []byte) error {
	doc, err := jsondoc.Parse(raw)
	if err != nil {
		return err
	}
	elements, err := l.readDocument(doc)
	l.Reading = "a JSON list" + l.Reading
	l.rewrite = func(marks []placedMark) ([]byte, error) { return markJSON(doc, elements, marks, "passes"), nil }
	return err
}

// readDocument finds the list in a document, and returns the element that each item was read from.
func (l *list) readDocument(doc *jsondoc.Doc) ([]element, error) {
	root := newObject(doc.Root())
	l.Markable = true
	elements, err := l.locate(root)
	if err != nil {
		return nil, err
	}
	if err := l.addAll(elements); err != nil {
		return nil, err
	}
	for _, o := range []object{root, newObject(root.get("prd"))} {
		l.addGates(o)
		l.BranchName = cmp.Or(l.BranchName, o.text("branchname"))
		l.Context = cmp.Or(l.Context, strings.Join(sentences(nil, o.get("description")), "\n"))
	}
	return elements, nil
}

func (l *list) addAll(elements []element) error {
	if len(elements) > maxItems {
		return errTooMany(elements[maxItems].value.Line())
	}
	flag := strangeFlag(elements)
	if flag != "" {
		l.doubt(`%q may be the done mark, but it is none that we know, such as "done"`, flag)
	}
	l.entries = make([]entry, 0, len(elements))
	dependencies := 0
	for i, e := range elements {
		if err := l.add(e); err != nil {
			return err
		}
		l.entries[i].MarkInState = flag != ""
		dependencies += len(l.entries[i].DependsOn)
		if dependencies > maxDependencies {
			return errTooManyDependencies
		}
	}
	return nil
}

func (l *list) addGates(o object) {
	found := checksOf(o)
	l.Gates = append(l.Gates, found.commands...)
	for _, text := range found.prose {
		l.warn("the check %q does not read as a command, so it is not run; if it is one, give it to --verify", text)
	}
}

func (l *list) add(e element) error {
	if !e.value.IsObject() {
		if !e.value.IsString() || scalarText(e.value) == "" {
			return text.ErrorAt(e.value.Line(), "an item must be an object or some text")
		}
		l.Markable = false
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
	added := e.inGroups(item)
	added.stage = e.text("parallelgroup")
	l.entries = append(l.entries, added)
	return nil
}

// id falls back on the object's key, for a list that is keyed by id.
func (o object) id() string {
	if o.text("number") != "" && o.get("body", "url", "state").Exists() {
		// An issue from gh, whose "id" is one that nobody uses.
		return o.text("number")
	}
	return cmp.Or(o.text("id", "storyid", "taskid", "featureid", "itemid", "key", "number"), o.value.Key())
}

func (o object) describe(item *loop.Item) {
	item.Title = o.text("title", "name", "summary", "task", "story", "feature", "subject", "text", "content")
	var details []string
	for name := range strings.FieldsSeq("description body userstory details prompt goal objective design") {
		details = sentences(details, o.get(name))
	}
	if item.Title == "" && len(details) > 0 {
		item.Title, _, _ = strings.Cut(details[0], "\n")
		if item.Title == details[0] {
			details = details[1:]
		}
	}
	item.Title = cmp.Or(strings.TrimSpace(item.Title), o.text("file", "path"), item.ID)
	if files := sentences(nil, o.get("files")); len(files) > 0 {
		details = append(details, "Files: "+strings.Join(files, ", "))
	}
	item.Description = strings.Join(details, "\n")

	for _, f := range o.fields {
		switch f.name {
		case "acceptancecriteria", "acceptance", "criteria", "successcriteria", "definitionofdone", "donewhen",
			"steps", "stepstoverify", "tests", "testsrequired", "teststrategy":
			item.Acceptance = sentences(item.Acceptance, f.value)
		case "subtasks", "tasks":
			item.Acceptance = subtasks(item.Acceptance, f.value)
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

// subtasks adds a line for each, with its details and whether it is done.
func subtasks(into []string, value jsondoc.Value) []string {
	if !value.IsArray() {
		return sentences(into, value)
	}
	for _, element := range value.Items() {
		o := newObject(element)
		var subtask loop.Item
		o.describe(&subtask)
		if subtask.Title == "" {
			into = sentences(into, element)
			continue
		}
		line := strings.TrimSuffix(subtask.Title+": "+subtask.Description, ": ")
		if o.hasMarker() {
			// A subtask's odd mark is no fault of the list.
			_ = new(list).readMarkers(o, "", &subtask)
			switch {
			case subtask.Done:
				line = "[x] " + line
			case subtask.Skipped:
				line = "[-] " + line
			default:
				line = "[ ] " + line
			}
		}
		into = append(into, line)
	}
	return into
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
	return entry{Item: item, groups: names}
}
