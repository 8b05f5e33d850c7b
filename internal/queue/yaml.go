package queue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

var errNotInPlace = errors.New("its marks cannot be changed in place")

// readYAML reads a task list by the rules for JSON, or a sprint's status file.
func (l *list) readYAML(content string, encoding text.Encoding) error {
	root, err := parseYAML(content)
	var settingsFor func([]placedMark) []yamldoc.Setting
	switch {
	case err != nil:
	case root.Empty():
		err = text.ErrorAt(1, `it has no items; list them under "tasks:"`)
	case valueOf(root, "looptarget", "workqueue", "mode") != nil && valueOf(root, "tasks") == nil:
		err = text.ErrorAt(1, "this is a loop plan, and no list of items; give it to --plan")
	case valueOf(root, "developmentstatus") != nil:
		l.readSprint(root)
		settingsFor = l.statusSettings("done", "in-progress")
	default:
		settingsFor, err = l.readYAMLTasks(root)
	}
	l.rewrite = func(marks []placedMark) ([]byte, error) {
		updated, err := editYAML(content, root, settingsFor(marks))
		return encoding.Encode([]byte(updated)), err
	}
	return err
}

func parseYAML(content string) (*yamldoc.Node, error) {
	root, err := yamldoc.Parse(content)
	if at := strings.Index(content, "\ndevelopment_status:"); err != nil && at >= 0 {
		// BMAD's own header is often no valid YAML, since it has a path that starts with {project-root}.
		return yamldoc.Parse(strings.Repeat("\n", text.LineAt(content, at+1)-1) + content[at+1:])
	}
	return root, err
}

// editYAML makes settings in the content that root was read from, and sees that nothing else has changed.
func editYAML(content string, root *yamldoc.Node, settings []yamldoc.Setting) (string, error) {
	updated := yamldoc.Edit(content, settings)
	if len(updated) > yamldoc.MaxSize {
		return "", text.Error(fmt.Sprintf("its marks would take it past the %d KB that a YAML list may have",
			yamldoc.MaxSize>>10), "Split it, or use JSON")
	}
	if after, err := parseYAML(updated); err != nil || !yamldoc.Made(settings, root, after) {
		return "", text.Hint(errNotInPlace, `Write each item as plain "key: value" lines, with no alias`)
	}
	return updated, nil
}

// valueOf returns what a mapping has under one of some folded keys, or nil.
func valueOf(mapping *yamldoc.Node, names ...string) *yamldoc.Node {
	for _, pair := range mapping.Members() {
		if slices.Contains(names, fold(pair.Key)) {
			return pair
		}
	}
	return nil
}

// readYAMLTasks reads the list as JSON. To mark it, it marks that JSON and sees what changed.
func (l *list) readYAMLTasks(root *yamldoc.Node) (func([]placedMark) []yamldoc.Setting, error) {
	doc, err := jsondoc.Parse([]byte(root.JSON()))
	var elements []element
	if err == nil {
		elements, err = l.readDocument(doc)
	}
	if placed, ok := errors.AsType[*text.LineError](err); ok {
		// The line is one of the JSON.
		return nil, errors.New(strings.Replace(placed.Cause, `in a "userStories" array`, `under "tasks:"`, 1))
	}
	l.Reading, l.MarkWith = "a YAML list"+l.Reading, "completed: true"
	for _, e := range slices.Backward(elements) {
		if i := slices.IndexFunc(e.fields, field.tracksDone); i >= 0 && kindOfMarker(e.fields[i].name) == statusWord {
			l.MarkWith = e.fields[i].value.Key() + ": done"
		} else if i >= 0 {
			l.MarkWith = e.fields[i].value.Key() + ": true"
		}
	}
	return func(marks []placedMark) []yamldoc.Setting {
		marks = slices.DeleteFunc(slices.Clone(marks), func(m placedMark) bool { return m.Done == nil && !m.Unblock })
		marked, err := jsondoc.Parse(markJSON(doc, elements, marks, "completed"))
		if err != nil {
			return nil
		}
		return differences(nil, root, marked.Root())
	}, err
}

// differences adds the settings that would make a node equal to its marked JSON. YAML gets no notes.
func differences(into []yamldoc.Setting, node *yamldoc.Node, value jsondoc.Value) []yamldoc.Setting {
	for i, item := range value.Items() {
		if i < len(node.Items) {
			into = differences(into, node.Items[i], item)
		}
	}
	pairs := node.Members()
	for i, member := range value.Members() {
		word := strings.Trim(member.Value.Raw(), `"`)
		switch {
		case fold(member.Key) == "notes":
		case i < len(pairs) && (member.Value.IsObject() || member.Value.IsArray()):
			into = differences(into, pairs[i], member.Value)
		case i >= len(pairs) || member.Value.Raw() != pairs[i].JSON():
			setting := yamldoc.Setting{Mapping: node, Key: member.Key, Word: word}
			kind := kindOfMarker(fold(member.Key))
			if i < len(pairs) && (kind == blockFlag || kind == skipFlag) && stateOf(pairs[i].Text) == unknown {
				// The user's reason, which JSON keeps as a note.
				setting.Remark = "was: " + strings.Join(strings.Fields(pairs[i].Text), " ")
			}
			into = append(into, setting)
		}
	}
	return into
}

// readSprint reads BMAD's sprint-status.yaml, in which each story of an epic builds on the one before.
func (l *list) readSprint(root *yamldoc.Node) {
	l.Markable, l.Reading = true, "a BMAD sprint, with each epic's stories in order"
	l.MarkWith = "done"
	rows := valueOf(root, "developmentstatus")
	folder := cmp.Or(valueOf(root, "storylocation").Single(), "this file's folder")
	epic, previous := "", ""
	for _, row := range rows.Members() {
		place, status := yamldoc.Setting{Mapping: rows, Key: row.Key}, row
		if inner := valueOf(row, "status"); inner != nil {
			place, status = yamldoc.Setting{Mapping: row, Key: inner.Key}, inner
		} else if row.IsMapping() {
			place = yamldoc.Setting{Mapping: row, Key: "status"}
		}
		switch {
		case strings.Contains(row.Key, "retrospective"):
			l.leaveOut(loop.LeftOut{Why: "retrospectives"}, row.Key)
			continue
		case strings.HasPrefix(row.Key, "epic-"):
			epic, previous = row.Key, ""
			continue
		}
		said := l.stateOfStatus(row.Key, status.Text)
		item := loop.Item{ID: row.Key, Title: row.Key, Headings: epic}
		item.Description = "Its status is " + cmp.Or(status.Text, "not given") + ". The story is " + row.Key +
			".md in " + folder + " or, until that is written, in the epics file."
		setState(&item, said)
		if previous != "" {
			item.DependsOn = []string{previous}
		}
		if said != skipped {
			previous = row.Key
		}
		l.entries = append(l.entries, entry{Item: item, place: place})
	}
}

// statusSettings turns marks into settings, in a list whose entries each have a place for a status.
func (l *list) statusSettings(doneWord, openWord string) func([]placedMark) []yamldoc.Setting {
	return func(marks []placedMark) (settings []yamldoc.Setting) {
		for _, mark := range merged(marks) {
			e := l.entries[mark.index]
			switch {
			case mark.finishes() && !e.Done:
				e.place.Word = doneWord
			case mark.reopens() && e.Done, mark.Unblock && e.Blocked:
				e.place.Word = openWord
			default:
				continue
			}
			settings = append(settings, e.place)
		}
		return settings
	}
}
