package queue

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// series returns the steps or phases of a plan that has no tasks, or else some sections that all have a status.
func (doc *outline) series() []*section {
	isPart := func(s *section) bool {
		return s.role == step && !strings.Contains(s.id, "-") ||
			(s.role == numbered || s.role == step) && s.parent.role == group
	}
	unmarked := map[*section]bool{}
	for _, s := range doc.sections {
		unmarked[s.parent] = unmarked[s.parent] || s.status == unknown && !s.isAside()
	}
	for _, is := range []func(*section) bool{
		func(s *section) bool { return isPart(s) || s.role == group && !slices.ContainsFunc(s.children, isPart) },
		func(s *section) bool { return !unmarked[s.parent] },
	} {
		if found := doc.sections[0].outermost(is); len(found) > 1 {
			return slices.DeleteFunc(found, (*section).isAside)
		}
	}
	return nil
}

var (
	taskTag   = text.Pattern(`^<task[\s>]`)
	nameTag   = text.Pattern(`<name>(.+)</name>`)
	statusTag = text.Pattern(`(?:^<task [^>]*\bstatus="|<status>)([^"<]*)`)
)

// readTaskTags reads the <task> elements of a GSD plan, and reports whether there are any.
func (l *list) readTaskTags(doc *outline) bool {
	var in *section
	for i, line := range doc.lines {
		if line.Kind == text.Prose && taskTag().MatchString(line.Text) {
			if in != nil {
				break
			}
			in = &section{line: i, parent: doc.sections[0]}
			l.Context = cmp.Or(l.Context, doc.textOf(0, i, nil))
		}
		if in == nil {
			continue
		}
		if name := nameTag().FindStringSubmatch(line.Text); name != nil && in.title == "" {
			in.setTitle(name[1])
		}
		if status := statusTag().FindStringSubmatch(line.Text); status != nil {
			in.status = l.stateOfStatus(in.title, status[1])
		}
		if !strings.HasSuffix(line.Text, "</task>") {
			continue
		}
		if in.end = i; strings.Contains(doc.lines[in.line].Text, `"checkpoint`) {
			l.leaveOut(forTheUser, cmp.Or(in.title, doc.lines[in.line].Text))
		} else if in.title != "" {
			l.entries = append(l.entries, sectionEntry(in, doc, nil))
		} else {
			break
		}
		in = nil
	}
	if in != nil {
		l.doubt("line %d: the task has no <name>, or is never closed", in.line+1)
	}
	if in == nil && len(l.entries) == 0 {
		l.Context, l.LeftOut = "", nil
		return false
	}
	l.Markable, l.Reading = true, "a GSD plan, by its <task> elements"+marksInState
	return true
}

// bullet is a line of a list that is not nested in another, with what it says of itself.
type bullet struct {
	title     string
	status    state
	line, end int
	section   *section
}

// readBullets reads a document that is only a list, or whose every bullet has a status.
func (l *list) readBullets(doc *outline) error {
	bullets, prose := doc.bullets()
	if len(bullets) == 0 && len(doc.sections) <= 2 && !slices.ContainsFunc(doc.lines, isNoPlainLine) {
		return l.readLines(doc.content)
	}
	l.Reading = "a Markdown list with no boxes" + marksInState
	sections, allMarked, allWork := map[*section]bool{}, true, true
	for _, b := range bullets {
		if b.section.isAside() || b.section.role >= criteria {
			l.leaveOut(loop.LeftOut{Why: "notes"}, b.title)
			continue
		}
		if len(l.entries) == maxItems {
			return errTooMany(b.line + 1)
		}
		e, status := entryFor(b.title, b.line+1), cmp.Or(b.status, b.section.inheritedStatus())
		e.Headings, e.Description = b.section.headings(), doc.textOf(b.line+1, b.end, nil)
		setState(&e.Item, status)
		l.entries, sections[b.section] = append(l.entries, e), true
		allMarked, allWork = allMarked && b.status != unknown, allWork && (b.section.holdsWork() || status != unknown)
		if status != done {
			l.doubtUnreadMark(doc.lines[b.line])
		}
	}
	isList := prose <= max(len(l.entries), 2) && (len(sections) == 1 || allWork)
	if len(l.entries) == 0 || !isList && (!allMarked || len(sections) > 1 && !allWork) {
		l.unclear = errors.New("this is a document with no boxes, no table of tasks and no task headings")
	}
	return nil
}

// isNoPlainLine is true for code, a table's row or a sentence.
func isNoPlainLine(line text.MarkdownLine) bool {
	return line.Kind == text.Code || strings.HasPrefix(line.Text, "|") || strings.Contains(line.Text, ". ")
}

// bullets also counts the other lines of text. One below the introduction counts as many, since a list has none.
func (doc *outline) bullets() (all []bullet, prose int) {
	_, body := doc.frontMatter()
	for n, s := range doc.sections {
		indent := -1
		for i := max(s.line+1, body); i < s.textEnd(); i++ {
			line := doc.lines[i]
			title, listed := cutListMarker(line.Text)
			switch {
			case line.Kind == text.Comment || strings.Trim(title, "-=*_ ") == "":
			case indent >= 0 && isIndented(line.Line, indent):
				last := &all[len(all)-1]
				status, _ := statusLine(line.Text)
				last.end, last.status = i+1, cmp.Or(last.status, status)
			case listed && line.Kind == text.Prose:
				b := bullet{line: i, end: i + 1, section: s}
				if b.title, b.status = cutStatus(title); b.title != "" {
					all, indent = append(all, b), line.Indent
				}
			case n > 1 && !s.isAside() || strings.HasPrefix(line.Text, "|"):
				indent, prose = -1, maxLines
			default:
				indent, prose = -1, prose+1
			}
		}
	}
	return all, prose
}
