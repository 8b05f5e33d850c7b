package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/internal/yamldoc"
)

var (
	cursorPlan = text.Pattern(`(?m)(^|\r)\s*todos:\s*-`)
	// startsWithKey tells front matter from a part of a list between two rules.
	startsWithKey = text.Pattern(`^\s*---\s+(#.*\s+)*[^-*+\s][^:\r\n]*:`)
	backlogTask   = text.Pattern(`<!-- (AC|SECTION:\w+):BEGIN -->|[\r\n]created_date:`)
)

// frontMatter returns the YAML that a document starts with, and the index of the line after it.
func (doc *outline) frontMatter() (front string, body int) {
	front, _, found := text.CutFrontMatter(doc.content)
	if !found || !startsWithKey().MatchString(front) {
		return "", 0
	}
	return front, text.LineAt(front, len(front))
}

// readFrontMatter reads Cursor's todos or a Backlog.md task, and reports whether the document is either.
func (l *list) readFrontMatter(doc *outline) bool {
	front, body := doc.frontMatter()
	isCursor := cursorPlan().MatchString(front)
	if !isCursor && (!strings.Contains(front, "status:") || !backlogTask().MatchString(doc.content)) {
		return false
	}
	root, err := parseYAML(front)
	if err != nil {
		l.doubt("%v", err)
		return true
	}
	tasks, doneWord, openWord := []*yamldoc.Node{root}, "Done", "To Do"
	if isCursor {
		tasks, doneWord, openWord = todosOf(root), "completed", "pending"
	}
	for _, task := range tasks {
		item := loop.Item{ID: valueOf(task, "id").Single(), Title: valueOf(task, "content", "title").Single()}
		if item.Title == "" {
			l.doubt("line %d: a task in the front matter has no content or title", max(task.Line, 1))
			continue
		}
		status := cmp.Or(valueOf(task, "status"), &yamldoc.Node{Key: "status"})
		setState(&item, l.stateOfStatus(cmp.Or(item.ID, item.Title), status.Text))
		if isCursor {
			for _, name := range valueOf(task, "dependencies").List() {
				item.DependsOn = append(item.DependsOn, name.Text)
			}
		} else {
			item.Line, item.Description = body+1, doc.textOf(body, len(doc.lines), nil)
			for _, b := range doc.boxes {
				if b.roleIn(nil) == criteria {
					item.Acceptance = append(item.Acceptance, b.title)
				}
			}
		}
		l.entries = append(l.entries, entry{Item: item, place: yamldoc.Setting{Mapping: task, Key: status.Key}})
	}
	l.Markable, l.MarkWith, l.Reading = true, "status: "+doneWord, "a Backlog.md task, as one item"
	if isCursor {
		l.Reading, l.Context = "a Cursor plan, by its todos", doc.textOf(body, len(doc.lines), nil)
	}
	l.rewrite = func(marks []placedMark) ([]byte, error) {
		updated, err := editYAML(front, root, l.statusSettings(doneWord, openWord)(marks))
		return doc.encoding.Encode([]byte(updated + doc.content[len(front):])), err
	}
	return true
}

// todosOf returns a plan's own todos, and those of its phases.
func todosOf(plan *yamldoc.Node) []*yamldoc.Node {
	todos := valueOf(plan, "todos").List()
	for _, phase := range valueOf(plan, "phases").List() {
		todos = slices.Concat(todos, valueOf(phase, "todos").List())
	}
	return todos
}
