package jsondoc

import (
	"bytes"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// container is an object or array, taken apart. Each removal undoes exactly what the matching addition wrote,
// so that uninstalling leaves a user's settings as they were.
type container struct {
	Value
	style         style
	entries       []entry
	trailingComma bool
	// closing is the space and comments before the closing bracket.
	closing string
}

// entry is a key with its value, or an element, between the space and comments around it.
type entry struct{ before, text, after string }

// takeApart has write give the text of each value inside.
func takeApart(v Value, s style, write func(Value) string) *container {
	c, source, at := &container{Value: v, style: s}, v.doc.text, v.start+1
	// gapTo returns what lies before an offset, less a comma and what that follows.
	gapTo := func(end int) (gap string, hasComma bool) {
		gap = source[at:end]
		comma := bytes.IndexByte(withoutComments([]byte(gap)), ',')
		if comma < 0 {
			return gap, false
		} else if len(c.entries) == 0 {
			return gap[:comma] + gap[comma+1:], false
		}
		c.entries[len(c.entries)-1].after = gap[:comma]
		return gap[comma+1:], true
	}
	for _, child := range v.children() {
		before, _ := gapTo(child.head)
		c.entries = append(c.entries, entry{before: before, text: source[child.head:child.start] + write(child)})
		at = child.end
	}
	c.closing, c.trailingComma = gapTo(v.end - 1)
	return c
}

func (c *container) String() string {
	parts := make([]string, len(c.entries))
	for i, e := range c.entries {
		parts[i] = e.before + e.text + e.after
	}
	if c.trailingComma {
		parts = append(parts, "")
	}
	raw := c.Raw()
	return raw[:1] + strings.Join(parts, ",") + c.closing + raw[len(raw)-1:]
}

// leadingComments matches the comments that start on a text's first line.
var leadingComments = text.Pattern(`^(?:[ \t]*(?://[^\r\n]*|/\*(?s:.*?)\*/))*`)

// add writes new entries after the last one, in its style.
func (c *container) add(added []addition) {
	if len(added) == 0 {
		return
	}
	colon, blanks, ownLine := c.spacing()
	// Comments that belong to what is there stay ahead of what is new.
	var comments string
	switch {
	case len(c.entries) == 0:
		comments = strings.TrimRight(c.closing, space)
		if endsInLineComment(comments) {
			comments += leadingBlanks(c.closing[len(comments):])
		} else if comments == "" && ownLine {
			c.closing = c.lastLine() + c.closing
		}
	case ownLine:
		comments = leadingComments().FindString(c.closing)
	}
	c.closing = c.closing[len(comments):]
	for _, a := range added {
		e := entry{before: comments + blanks, text: c.style.fit(a.raw, blanks, ownLine)}
		if ownLine {
			e.before = comments + c.style.lineEnd + blanks
		}
		if c.IsObject() {
			e.text = Quote(a.key) + colon + e.text
		}
		c.entries, comments = append(c.entries, e), ""
	}
}

// spacing says what a new entry has after its key and before it.
func (c *container) spacing() (colon, blanks string, ownLine bool) {
	children := c.children()
	switch {
	case len(children) == 0 && c.style.oneLine:
		return ":", "", false
	case len(children) == 0:
		return ": ", c.doc.indentAt(c.start) + c.style.unit, true
	}
	last := children[len(children)-1]
	key := c.doc.text[last.head:last.start]
	colon = key[strings.LastIndexByte(key, '"')+1:]
	if strings.Trim(colon, " \t") != ":" {
		colon = ": "
	}
	_, blanks, ownLine = cutIndent(c.entries[len(children)-1].before)
	if !ownLine && len(children) == 1 && colon != ":" {
		blanks = " "
	}
	return colon, blanks, ownLine
}

// lastLine starts a line for the closing bracket.
func (c *container) lastLine() string { return c.style.lineEnd + c.doc.indentAt(c.start) }

// remove takes out an entry with the space before it. Its comments go to what follows.
func (c *container) remove(i int) {
	gone := c.entries[i]
	c.entries = slices.Delete(c.entries, i, i+1)
	following := &c.closing
	if i < len(c.entries) {
		following = &c.entries[i].before
	}
	kept, _, ownLine := cutIndent(gone.before)
	if i == 0 && len(c.entries) > 0 && !ownLine {
		// "[a, b]" becomes "[b]": the space after the comma goes instead.
		kept, *following = gone.before, strings.TrimLeft(*following, " \t")
	}
	if len(c.entries) == 0 {
		c.trailingComma = false
		if gone.after == "" && !strings.Contains(kept+c.closing, "/") {
			c.closing = strings.TrimPrefix(c.closing, c.lastLine())
		}
	}
	*following = gone.after + *following
	if endsInLineComment(kept) && text.LineEnd(*following) == "" {
		kept += c.style.lineEnd
	}
	*following = kept + *following
}

// endsInLineComment is given space and comments, and sees whether they would swallow a value.
func endsInLineComment(gap string) bool {
	return !bytes.ContainsRune(withoutComments([]byte(gap+"0")), '0')
}
