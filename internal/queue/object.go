package queue

import (
	"strings"

	"ralph-loop/internal/jsondoc"
)

// object is a JSON value with its keys folded, so that every spelling of a field is found.
type object struct {
	value  jsondoc.Value
	fields []field
}

type field struct {
	name  string
	value jsondoc.Value
}

func newObject(value jsondoc.Value) object {
	members := value.Members()
	o := object{value, make([]field, len(members))}
	for i, member := range members {
		o.fields[i] = field{fold(member.Key), member.Value}
	}
	return o
}

// get returns the value of the first of names that the object has.
func (o object) get(names ...string) jsondoc.Value {
	for _, name := range names {
		for _, f := range o.fields {
			if f.name == name {
				return f.value
			}
		}
	}
	return jsondoc.Value{}
}

// text returns the first of the named fields that has any.
func (o object) text(names ...string) string {
	for _, name := range names {
		if text := scalarText(o.get(name)); text != "" {
			return text
		}
	}
	return ""
}

// ambiguity returns an error if a key is repeated with another value. Notes and the like may be: they decide nothing.
func (o object) ambiguity() (err error) {
	uses := map[string]int{}
	for _, f := range o.fields {
		if uses[f.name]++; uses[f.name] == 2 && decides(f.name) && err == nil {
			_, err = o.value.Get(f.value.Key())
		}
	}
	return err
}

func decides(name string) bool {
	_, isCommand := cutCommandSuffix(name)
	return isCommand || kindOfMarker(name) != noMarker || listRank(name) != unlisted ||
		among(" id title priority acceptancecriteria qualitygates ", name) || among(dependencyKeys, name)
}

// scalarText returns a string or a number, and "" for anything else.
func scalarText(value jsondoc.Value) string {
	if value.IsObject() || value.IsArray() || value.IsBool() {
		return ""
	}
	text, _ := value.Text()
	return strings.TrimSpace(text)
}

// sentences flattens a string, a list or objects such as {"text": ..., "passes": ...} into lines for a prompt.
func sentences(into []string, value jsondoc.Value) []string {
	if text := scalarText(value); text != "" {
		return append(into, text)
	}
	for _, element := range value.Items() {
		into = sentences(into, element)
	}
	o := newObject(value)
	if text := o.text("criterion", "text", "description", "title"); text != "" {
		return append(into, text)
	}
	var parts []string
	for _, f := range o.fields {
		if f.name != "id" && kindOfMarker(f.name) == noMarker {
			if inner := sentences(nil, f.value); len(inner) > 0 {
				parts = append(parts, f.value.Key()+": "+strings.Join(inner, "; "))
			} else if f.value.IsBool() {
				parts = append(parts, f.value.Key())
			}
		}
	}
	if len(parts) > 0 {
		into = append(into, strings.Join(parts, ", "))
	}
	return into
}
