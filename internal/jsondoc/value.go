package jsondoc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"ralph-loop/internal/text"
)

// Value is a place in a document. The zero Value is a missing one. Its errors are *text.LineError.
type Value struct {
	doc *Doc
	// head is the offset of its key, or without one its start.
	head, start, end int
}

// Member is one key of an object, as it is spelled there, and its value.
type Member struct {
	Key   string
	Value Value
}

func (v Value) firstByte() byte {
	if v.doc == nil {
		return 0
	}
	return v.doc.text[v.start]
}

// Exists reports whether the document has the value, even as null.
func (v Value) Exists() bool { return v.doc != nil }

// IsNull reports whether the value is written as null.
func (v Value) IsNull() bool { return v.firstByte() == 'n' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.firstByte() == '{' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.firstByte() == '[' }

// IsString reports whether the value is written in quotes.
func (v Value) IsString() bool { return v.firstByte() == '"' }

// IsBool reports whether the value is written as true or false, without quotes.
func (v Value) IsBool() bool { return v.firstByte() == 't' || v.firstByte() == 'f' }

// Line returns the line on which the value starts, or 1 for a missing one. It reads the text up to there.
func (v Value) Line() int {
	if v.doc == nil {
		return 1
	}
	return text.LineAt(v.doc.text, v.start)
}

// Raw returns the value as standard JSON, with spaces in place of comments and trailing commas.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	return v.doc.standard[v.start:v.end]
}

// Key returns the value's key in its object, as it is spelled there, or "" if it has none.
func (v Value) Key() string {
	if v.head == v.start {
		return ""
	}
	return unquote(v.doc.standard[v.head:v.start])
}

// unquote reads the string that a text starts with.
func unquote(quoted string) string { return gjson.Parse(quoted).Str }

func (v Value) children() (all []Value) {
	if !v.IsObject() && !v.IsArray() {
		return nil
	}
	gjson.Parse(v.Raw()).ForEach(func(key, value gjson.Result) bool {
		start := v.start + value.Index
		child := Value{v.doc, start, start, start + len(value.Raw)}
		if v.IsObject() {
			child.head = v.start + key.Index
		}
		all = append(all, child)
		return true
	})
	return all
}

// Items returns the elements of an array, and nil for anything else.
func (v Value) Items() []Value {
	if !v.IsArray() {
		return nil
	}
	return v.children()
}

// Members returns the members of an object in order, duplicates included, and nil for anything else.
func (v Value) Members() []Member {
	if !v.IsObject() {
		return nil
	}
	var members []Member
	for _, child := range v.children() {
		members = append(members, Member{child.Key(), child})
	}
	return members
}

// Get returns an object's value for a key in any letter case. Duplicates that disagree are an error.
// A missing or null value has no keys, and any other that is not an object is an error.
func (v Value) Get(key string) (Value, error) {
	var found Value
	if v.Exists() && !v.IsNull() && !v.IsObject() {
		return found, v.MustBe("an object")
	}
	for _, child := range v.children() {
		switch {
		case !strings.EqualFold(child.Key(), key):
		case !found.Exists():
			found = child
		case found.scalar() != child.scalar() && !sameJSON(found.Raw(), child.Raw()):
			return Value{}, text.ErrorAt(child.Line(), fmt.Sprintf(
				"duplicate key %q is %s here but %s on line %d; keep one",
				child.Key(), excerpt(compact(child.Raw())), excerpt(compact(found.Raw())), found.Line()))
		}
	}
	return found, nil
}

// scalar returns a string's content, or any other value as written.
func (v Value) scalar() string {
	if v.IsString() {
		return unquote(v.Raw())
	}
	return v.Raw()
}

// Text returns a string, or a number as it is written. A missing or null value is "".
func (v Value) Text() (string, error) {
	switch {
	case !v.Exists() || v.IsNull():
		return "", nil
	case v.IsObject() || v.IsArray() || v.IsBool():
		return "", v.MustBe("text")
	}
	return v.scalar(), nil
}

// Int returns a whole number written as 20, "20" or 20.0. Anything else is an error, a missing or null value too.
func (v Value) Int() (int, error) {
	digits, fraction, _ := strings.Cut(strings.TrimSpace(v.scalar()), ".")
	whole, err := strconv.Atoi(digits)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return 0, v.MustBe("a whole number")
	}
	return whole, nil
}

// Bool returns true or false, in quotes or not, in any letter case. Anything else is an error.
func (v Value) Bool() (bool, error) {
	switch text := strings.TrimSpace(v.scalar()); {
	case strings.EqualFold(text, "true"):
		return true, nil
	case strings.EqualFold(text, "false"):
		return false, nil
	}
	return false, v.MustBe("true or false")
}

// MustBe returns the error for a value that is not what the caller wants, such as "a list".
func (v Value) MustBe(wanted string) error {
	subject, found := "the value", excerpt(compact(v.Raw()))
	if key := v.Key(); key != "" {
		subject = strconv.Quote(key)
	}
	switch {
	case !v.Exists():
		found = "missing"
	case v.IsString() && text.IsVariable(v.scalar()):
		found += ", an unexpanded variable"
	}
	return text.ErrorAt(v.Line(), subject+" must be "+wanted+", but is "+found)
}

func sameJSON(a, b string) bool {
	if strings.HasPrefix(a, `"`) && strings.HasPrefix(b, `"`) {
		return a == b || unquote(a) == unquote(b)
	}
	return a == b || compact(a) == compact(b)
}

// compact removes the space between the tokens of standard JSON.
func compact(raw string) string { return string(pretty.Ugly([]byte(raw))) }
