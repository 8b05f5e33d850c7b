package jsondoc

import (
	"maps"
	"slices"
	"strings"
)

// change is what is queued for one value.
type change struct {
	replacement string
	removed     bool
	added       []addition
}

type addition struct{ key, raw string }

func (d *Doc) changeTo(value Value) *change {
	if d.changes[value.start] == nil {
		d.changes[value.start] = &change{}
	}
	return d.changes[value.start]
}

// Set gives a key, in any letter case and with all its duplicates, a value in standard JSON.
// A new key goes last. Set does nothing unless object is an object.
func (d *Doc) Set(object Value, key, rawJSON string) {
	if !object.IsObject() {
		return
	}
	d.Delete(object, key)
	found := false
	for _, member := range object.Members() {
		if strings.EqualFold(member.Key, key) {
			found, d.changeTo(member.Value).removed = true, false
			d.Replace(member.Value, rawJSON)
		}
	}
	if !found {
		queued := d.changeTo(object)
		queued.added = append(queued.added, addition{key, rawJSON})
	}
}

// Replace puts standard JSON in the place of a value that exists. An equal value is left as it is written.
func (d *Doc) Replace(value Value, rawJSON string) {
	if !value.Exists() {
		return
	}
	if sameJSON(value.Raw(), rawJSON) {
		rawJSON = ""
	}
	d.changeTo(value).replacement = rawJSON
}

// Delete removes a key, in any letter case and with all its duplicates. Comments around it stay.
func (d *Doc) Delete(object Value, key string) {
	if !object.IsObject() {
		return
	}
	for _, member := range object.Members() {
		if strings.EqualFold(member.Key, key) {
			d.changeTo(member.Value).removed = true
		}
	}
	queued := d.changeTo(object)
	queued.added = slices.DeleteFunc(queued.added, func(a addition) bool { return strings.EqualFold(a.key, key) })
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
		d.changeTo(items[index]).removed = true
	}
}

// Bytes returns the document with the queued edits, in its own encoding.
func (d *Doc) Bytes() []byte {
	w := writer{d, styleOf(d), slices.Sorted(maps.Keys(d.changes))}
	root := d.Root()
	edited := d.text[:root.start] + w.write(root) + d.text[root.end:]
	return d.encoding.Encode([]byte(edited))
}

type writer struct {
	*Doc
	style style
	// changed has the offsets of the changes, in order.
	changed []int
}

// write returns a value's text, with the changes to it and inside it.
func (w writer) write(v Value) string {
	own := w.queued(v)
	if own.replacement != "" {
		return w.style.fit(own.replacement, w.indentAt(v.head), !w.style.oneLine)
	}
	next, _ := slices.BinarySearch(w.changed, v.start)
	if next == len(w.changed) || w.changed[next] >= v.end || !v.IsObject() && !v.IsArray() {
		return w.text[v.start:v.end]
	}
	c := takeApart(v, w.style, w.write)
	c.add(own.added)
	for i, child := range slices.Backward(v.children()) {
		if w.queued(child).removed {
			c.remove(i)
		}
	}
	return c.String()
}

func (d *Doc) queued(v Value) change {
	if found := d.changes[v.start]; found != nil {
		return *found
	}
	return change{}
}
