package jsondoc

import (
	"cmp"
	"slices"
	"strings"
)

// change is what is queued for one object or array.
type change struct {
	removed map[int32]bool
	added   []addition
}

type addition struct{ key, raw string }

func (d *Doc) changeTo(container Value) *change {
	if d.changed[container.index] == nil {
		d.changed[container.index] = &change{removed: map[int32]bool{}}
	}
	return d.changed[container.index]
}

// Set gives a key, in any letter case and with all its duplicates, a value in standard JSON.
// A new key goes last. Set does nothing unless object is an object.
func (d *Doc) Set(object Value, key, rawJSON string) {
	if !object.IsObject() {
		return
	}
	found := false
	for child := range object.children() {
		if strings.EqualFold(child.Key(), key) {
			found = true
			d.Replace(child, rawJSON)
			if queued := d.changed[object.index]; queued != nil {
				delete(queued.removed, child.index)
			}
		}
	}
	if found {
		return
	}
	queued := d.changeTo(object)
	for i, earlier := range queued.added {
		if strings.EqualFold(earlier.key, key) {
			queued.added[i].raw = rawJSON
			return
		}
	}
	queued.added = append(queued.added, addition{key, rawJSON})
}

// Replace puts standard JSON in the place of a value that exists. An equal value is left as it is written.
func (d *Doc) Replace(value Value, rawJSON string) {
	if !value.Exists() {
		return
	}
	if sameJSON(value.Raw(), rawJSON) {
		delete(d.replaced, value.index)
		return
	}
	d.replaced[value.index] = rawJSON
}

// Delete removes a key, in any letter case and with all its duplicates. Comments around it stay.
func (d *Doc) Delete(object Value, key string) {
	if !object.IsObject() {
		return
	}
	for child := range object.children() {
		if strings.EqualFold(child.Key(), key) {
			d.changeTo(object).removed[child.index] = true
		}
	}
	if queued := d.changed[object.index]; queued != nil {
		queued.added = slices.DeleteFunc(queued.added, func(a addition) bool { return strings.EqualFold(a.key, key) })
	}
}

// Append adds standard JSON to the end of an array. It does nothing to any other value.
func (d *Doc) Append(array Value, rawJSON string) {
	if array.IsArray() {
		queued := d.changeTo(array)
		queued.added = append(queued.added, addition{raw: rawJSON})
	}
}

// Remove takes an element out of an array. The index is the one it had when the document was parsed.
func (d *Doc) Remove(array Value, index int) {
	if items := array.Items(); index >= 0 && index < len(items) {
		d.changeTo(array).removed[items[index].index] = true
	}
}

// splice puts text in the place of a span of the document.
type splice struct {
	span
	text string
}

// Bytes returns the document with the queued edits, in its own encoding.
func (d *Doc) Bytes() []byte {
	layout := newLayout(d)
	splices := make([]splice, 0, len(d.replaced)+2*len(d.changed))
	for index, raw := range d.replaced {
		splices = append(splices, layout.replacement(d.nodes[index], raw))
	}
	for index, queued := range d.changed {
		splices = layout.rearrange(splices, Value{d, index}, queued)
	}
	// At one offset, insertions come first, and then the widest cut, which swallows the others.
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(int(a.start-b.start), int(min(a.end-a.start, 1)-min(b.end-b.start, 1)), int(b.end-a.end))
	})

	out := make([]byte, 0, len(d.text)+128)
	inComment := false
	write := func(text string) {
		if text == "" {
			return
		}
		// A cut may have taken the line end that closed a comment.
		if inComment && text[0] != '\n' && text[0] != '\r' {
			out = append(out, layout.lineEnd...)
		}
		out, inComment = append(out, text...), false
	}
	done := int32(0)
	for _, s := range splices {
		if s.start < done {
			// It is inside an earlier cut, or is a cut that shares some space with one.
			done = max(done, s.end)
			continue
		}
		if s.start > done {
			write(d.text[done:s.start])
			inComment = d.endsInLineComment(span{done, s.start})
		}
		write(s.text)
		done = s.end
	}
	write(d.text[done:])
	return d.encoding.Encode(out)
}

func (d *Doc) endsInLineComment(within span) bool {
	extras := d.extrasIn(within)
	if len(extras) == 0 {
		return false
	}
	last := extras[len(extras)-1]
	return last.end >= within.end && strings.HasPrefix(d.text[last.start:], "//")
}
