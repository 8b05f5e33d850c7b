package queue

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/jsondoc"
)

// markWriter writes marks in the words and types that a file already uses.
type markWriter struct {
	doc *jsondoc.Doc
	// words has, for each field name and state, the JSON that some item uses for it.
	words map[usage]string
	// usual is the field that tracks completion in the first item that has one.
	usual field
	// flag is the key to add in a list that has none.
	flag string
}

type usage struct {
	name  string
	state state
}

func markJSON(doc *jsondoc.Doc, elements []element, marks []placedMark, flag string) []byte {
	m := markWriter{doc: doc, words: map[usage]string{}, flag: flag}
	for _, e := range slices.Backward(elements) {
		for _, f := range slices.Backward(e.fields) {
			if f.tracksDone() {
				m.words[usage{f.name, f.says()}], m.usual = f.value.Raw(), f
			}
		}
	}
	for _, mark := range merged(marks) {
		o := elements[mark.index].object
		addNotes(doc, o, append(m.mark(o, mark), mark.notes...))
	}
	return doc.Bytes()
}

// merged has one mark for each item, since each edit starts from the file as it was read.
func merged(marks []placedMark) map[int]placedMark {
	byItem := map[int]placedMark{}
	for _, mark := range marks {
		earlier := byItem[mark.index]
		mark.Done, mark.Unblock = cmp.Or(mark.Done, earlier.Done), mark.Unblock || earlier.Unblock
		mark.notes = earlier.notes
		if note := strings.TrimSpace(mark.Note); note != "" && !slices.Contains(mark.notes, note) {
			mark.notes = append(mark.notes, note)
		}
		byItem[mark.index] = mark
	}
	return byItem
}

// mark returns, as notes, any words of the user's that it had to overwrite.
func (m markWriter) mark(o object, mark placedMark) (displaced []string) {
	finish, reopen := mark.finishes(), mark.reopens()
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
			if reason := f.reason(); reason != "" {
				displaced = append(displaced, "was "+f.name+": "+reason)
			}
		}
	}
	if finish && !o.hasMarker() {
		m.doc.Set(o.value, cmp.Or(m.usual.value.Key(), m.flag), m.word(m.usual, done))
	}
	return displaced
}

// word returns the JSON that says done or open in a field.
func (m markWriter) word(f field, want state) string {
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
	case f.value.Raw() == "0" || f.value.Raw() == "1":
		return pick("1", "0")
	case folded == "0" || folded == "1":
		word = pick("1", "0")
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
