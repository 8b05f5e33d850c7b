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
	cursorPlan  = text.Pattern(`(?m)(^|\r)\s*todos:\s*-`)
	backlogTask = text.Pattern(`<!-- (AC|SECTION:\w+):BEGIN -->|[\r\n]created_date:`)
)

// frontMatter returns the YAML that a document starts with, and the index of the line after it.
func (doc *outline) frontMatter() (front string, body int) {
	for i, line := range doc.lines {
		if isRule := strings.TrimRight(line.Whole, " \t") == "---"; i == 0 && !isRule {
			break
		} else if i > 0 && isRule {
			for raw := range text.Lines(doc.content) {
				if raw.Number == line.Number {
					return doc.content[:raw.Start], i + 1
				}
			}
		}
	}
	return "", 0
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
	var places []yamldoc.Setting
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
		l.entries = append(l.entries, entry{Item: item})
		places = append(places, yamldoc.Setting{Mapping: task, Key: status.Key})
	}
	l.markable, l.markWith, l.reading = true, "status: "+doneWord, "a Backlog.md task, as one item"
	if isCursor {
		l.reading, l.context = "a Cursor plan, by its todos", doc.textOf(body, len(doc.lines), nil)
	}
	l.rewrite = func(marks []placedMark) ([]byte, error) {
		settings := l.statusSettings(marks, places, doneWord, openWord)
		updated := yamldoc.Edit(front, settings)
		if after, err := parseYAML(updated); err != nil || !yamldoc.Made(settings, root, after) {
			return nil, text.Hint(errNotInPlace, plainYAML)
		}
		return doc.encoding.Encode([]byte(updated + doc.content[len(front):])), nil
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
