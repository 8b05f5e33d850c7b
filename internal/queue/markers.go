package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

type markerKind int

const (
	noMarker markerKind = iota
	doneFlag
	statusWord
	skipFlag
	blockFlag
)

func kindOfMarker(name string) markerKind {
	switch name {
	case "passes", "passed", "pass", "passing", "done", "isdone", "complete", "completed", "iscomplete", "iscompleted",
		"finished", "implemented":
		return doneFlag
	case "status", "state":
		return statusWord
	case "skip", "skipped", "deferred":
		return skipFlag
	case "blocked", "isblocked":
		return blockFlag
	}
	return noMarker
}

// says returns what a field says about its item. A date under "completed", or a null, says nothing.
func (f field) says() state {
	kind := kindOfMarker(f.name)
	if kind == noMarker {
		return unknown
	}
	text := scalarText(f.value)
	if f.value.IsBool() {
		text = f.value.Raw()
	}
	word := stateOf(text)
	switch {
	case kind == doneFlag || kind == statusWord:
		return word
	case word == open || meansNothing(text):
		return unknown
	case kind == skipFlag:
		return skipped
	}
	return blocked
}

// tracksDone reports whether a field is a place for the done mark.
func (f field) tracksDone() bool {
	kind := kindOfMarker(f.name)
	return f.name == "passes" || f.name == "status" || (kind == doneFlag || kind == statusWord) && f.says() != unknown
}

func (o object) hasMarker() bool { return slices.ContainsFunc(o.fields, field.tracksDone) }

// adoptOwnFlag takes a list's only true-or-false field as its done mark, if it has none that we know.
func (l *list) adoptOwnFlag(elements []element) {
	const notMarks = " optional required mandatory enabled disabled active open pending todo parallel parallelizable " +
		"critical urgent important manual automated draft breaking hidden ephemeral pinned template "
	var flag field
	for _, e := range elements {
		if e.hasMarker() {
			return
		}
		for _, f := range e.fields {
			asks := startsWithAny(f.name, "needs", "requires", "has", "can", "should", "not")
			switch {
			case !f.value.IsBool() || kindOfMarker(f.name) != noMarker:
			case asks || among(notMarks, strings.TrimPrefix(f.name, "is")):
			case flag.name != "" && flag.name != f.name:
				l.warn(`neither %q nor %q is a done mark that we know, so every item is open; `+
					`a finished one has "done": true`, flag.value.Key(), f.value.Key())
				return
			default:
				flag = f
			}
		}
	}
	if flag.name == "" {
		return
	}
	l.guessedMark = true
	l.warn(`%q is taken as the done mark, since it is the list's only flag; `+
		`if that is wrong, give an item "done": false`, flag.value.Key())
	for _, e := range elements {
		for i, f := range e.fields {
			if f.name == flag.name {
				e.fields[i].name = "done"
			}
		}
	}
}

// readMarkers counts an item as done only if every mark that it has says so.
func (l *list) readMarkers(o object, name string, item *loop.Item) error {
	var yes, no, strange field
	for _, f := range o.fields {
		switch said := f.says(); said {
		case done:
			yes = f
		case unknown:
			if f.name == "passes" && !f.value.IsNull() && f.value.Raw() != `""` {
				return f.value.MustBe("true or false")
			}
			if f.name == "status" && !meansNothing(scalarText(f.value)) {
				strange = f
			}
		default:
			no = f
			item.Skipped, item.Blocked = item.Skipped || said == skipped, item.Blocked || said == blocked
			item.Cause = cmp.Or(item.Cause, f.reason())
		}
	}
	item.Done = yes.name != "" && no.name == ""
	switch {
	case yes.name != "" && no.name != "":
		l.warn("%s has contradictory marks, %s and %s, so it is not done; make them agree", name, yes.show(), no.show())
	case strange.name != "" && yes.name == "" && no.name == "":
		l.warn(`%s has the unknown %s, so it is not done; a finished item says "done"`, name, strange.show())
	}
	if item.Skipped || item.Blocked {
		item.Cause = cmp.Or(item.Cause, o.text("blockerreason", "blockedreason", "blockreason", "blocker",
			"skipreason", "skippedreason", "reason"))
	}
	return nil
}

// reason returns the words of a flag that is written as "blocked": "no key".
func (f field) reason() string {
	if text := scalarText(f.value); stateOf(text) == unknown {
		return text
	}
	return ""
}

func (f field) show() string { return f.value.Key() + ": " + f.value.Raw() }
