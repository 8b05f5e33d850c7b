package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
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
			if f.value.IsString() && stateOf(scalarText(f.value)) == unknown {
				item.Cause = scalarText(f.value)
			}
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
		item.Cause = cmp.Or(item.Cause, o.text("blockerreason", "blockedreason", "blockreason", "blocker", "skipreason", "skippedreason", "reason"))
	}
	return nil
}

func (f field) show() string { return f.value.Key() + ": " + f.value.Raw() }

// marker writes marks in the words and types that a file already uses.
type marker struct {
	doc *jsondoc.Doc
	// words has, for each field name and state, the JSON that some item uses for it.
	words map[usage]string
	// usual is the field that tracks completion in the first item that has one.
	usual field
}

type usage struct {
	name  string
	state state
}

func markJSON(doc *jsondoc.Doc, elements []element, marks []placedMark) []byte {
	m := marker{doc: doc, words: map[usage]string{}}
	for _, e := range slices.Backward(elements) {
		for _, f := range slices.Backward(e.fields) {
			if f.tracksDone() {
				m.words[usage{f.name, f.says()}], m.usual = f.value.Raw(), f
			}
		}
	}
	// Marks for one item are merged, since each edit starts from the file as it was read.
	merged, notes := map[int]loop.Mark{}, map[int][]string{}
	for _, mark := range marks {
		earlier := merged[mark.index]
		merged[mark.index] = loop.Mark{Done: cmp.Or(mark.Done, earlier.Done), Unblock: mark.Unblock || earlier.Unblock}
		if note := strings.TrimSpace(mark.Note); note != "" && !slices.Contains(notes[mark.index], note) {
			notes[mark.index] = append(notes[mark.index], note)
		}
	}
	for index, mark := range merged {
		m.mark(elements[index].object, mark)
		addNotes(doc, elements[index].object, notes[index])
	}
	return doc.Bytes()
}

func (m marker) mark(o object, mark loop.Mark) {
	finish, reopen := mark.Done != nil && *mark.Done, mark.Done != nil && !*mark.Done
	spoken := slices.ContainsFunc(o.fields, func(f field) bool { return f.tracksDone() && f.says() != unknown })
	for _, f := range o.fields {
		switch said := f.says(); {
		case finish && f.tracksDone():
			// A status such as "approved" is the user's own, and stays if another field can hold the mark.
			if said != done && (said != unknown || f.name == "passes" || !spoken) {
				m.doc.Replace(f.value, m.word(f, done))
			}
		case reopen && said == done, mark.Unblock && said == blocked, finish && said != unknown:
			m.doc.Replace(f.value, m.word(f, open))
		}
	}
	if finish && !o.hasMarker() {
		m.doc.Set(o.value, cmp.Or(m.usual.value.Key(), "passes"), m.word(m.usual, done))
	}
}

// word returns the JSON that says done or open in a field.
func (m marker) word(f field, want state) string {
	old := scalarText(f.value)
	pick := func(ifDone, ifOpen string) string {
		if want == done {
			return ifDone
		}
		return ifOpen
	}
	var word string
	switch folded := fold(old); {
	case f.value.IsBool():
		return pick("true", "false")
	case folded == "0" || folded == "1":
		if word = pick("1", "0"); !f.value.IsString() {
			return word
		}
	case folded == "true" || folded == "false":
		word = pick("true", "false")
	case folded == "yes" || folded == "no":
		word = pick("yes", "no")
	case m.words[usage{f.name, want}] != "":
		return m.words[usage{f.name, want}]
	case kindOfMarker(f.name) != statusWord:
		return pick("true", "false")
	case folded == "open" || folded == "closed":
		word = pick("closed", "open")
	default:
		word = pick("done", "pending")
	}
	switch {
	case old == strings.ToLower(old):
	case old == strings.ToUpper(old):
		word = strings.ToUpper(word)
	case strings.ContainsAny(old[:1], capitals):
		word = strings.ToUpper(word[:1]) + word[1:]
	}
	return jsondoc.Quote(word)
}

// addNotes appends to "notes", whatever its type, and keeps the user's text as it is written.
func addNotes(doc *jsondoc.Doc, o object, notes []string) {
	var target jsondoc.Value
	for _, f := range o.fields {
		if f.name == "notes" {
			// Of repeated keys, most readers see the last.
			target = f.value
		}
	}
	if target.IsObject() {
		addNotes(doc, newObject(target), notes)
		return
	}
	existing := "\n" + strings.Join(sentences(nil, target), "\n") + "\n"
	notes = slices.DeleteFunc(notes, func(note string) bool { return strings.Contains(existing, "\n"+note+"\n") })
	if len(notes) == 0 {
		return
	}
	added := strings.Join(notes, "\n")
	switch {
	case target.IsArray():
		for _, note := range notes {
			doc.Append(target, jsondoc.Quote(note))
		}
	case !target.Exists():
		doc.Set(o.value, "notes", jsondoc.Quote(added))
	case target.IsNull() || target.IsString() && scalarText(target) == "":
		doc.Replace(target, jsondoc.Quote(added))
	case target.IsString():
		doc.Replace(target, strings.TrimSuffix(target.Raw(), `"`)+jsondoc.Quote("\n" + added)[1:])
	default:
		doc.Replace(target, jsondoc.Quote(target.Raw()+"\n"+added))
	}
}
