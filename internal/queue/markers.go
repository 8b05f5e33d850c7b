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

// strangeFlag returns the key of a true-or-false field that may be the done mark of a list which has no other.
func strangeFlag(elements []element) (key string) {
	const notMarks = " optional required mandatory enabled disabled parallel parallelizable " +
		"critical urgent important manual automated draft breaking hidden ephemeral pinned template "
	for _, e := range elements {
		if e.hasMarker() {
			return ""
		}
		for _, f := range e.fields {
			asks := startsWithAny(f.name, "needs", "requires", "has", "can", "should")
			if f.value.IsBool() && kindOfMarker(f.name) == noMarker && !asks &&
				!among(notMarks, strings.TrimPrefix(f.name, "is")) {
				key = cmp.Or(key, f.value.Key())
			}
		}
	}
	return key
}

// stateOfStatus reads the status of an item, and doubts one that we do not know.
func (l *list) stateOfStatus(name, status string) state {
	said := stateOf(status)
	if said == unknown && !meansNothing(status) {
		l.doubt(`%s has the status %q, which is none that we know, such as "done" or "todo"`, name, status)
	}
	return said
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
			if kindOfMarker(f.name) == statusWord && !meansNothing(scalarText(f.value)) {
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
		l.stateOfStatus(name, scalarText(strange.value))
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
