// Package quickjson reads and writes our own structs as encoding/json would. That package first
// builds a codec for every type that a struct could hold, which costs a one-millisecond process a
// third of its time. This one looks only at the fields that are set, and hands the rare kinds over.
package quickjson

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/jsondoc"
)

// Encode writes the struct that pointer points to, on one line if indent is empty.
func Encode(pointer any, indent string) []byte {
	e := encoder{make([]byte, 0, 1024), indent}
	e.value(reflect.ValueOf(pointer).Elem(), "")
	return e.text
}

type encoder struct {
	text   []byte
	indent string
}

func (e *encoder) value(v reflect.Value, margin string) {
	switch known := v.Addr().Interface().(type) {
	case *time.Time:
		e.text = append(known.AppendFormat(append(e.text, '"'), time.RFC3339Nano), '"')
		return
	case *map[string]float64:
		e.enclose('{', '}', margin, func(margin string) {
			for _, key := range slices.Sorted(maps.Keys(*known)) {
				e.key(key, margin)
				e.text = strconv.AppendFloat(e.text, (*known)[key], 'f', -1, 64)
			}
		})
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		e.text = jsondoc.AppendQuote(e.text, v.String())
	case kind == reflect.Bool:
		e.text = strconv.AppendBool(e.text, v.Bool())
	case v.CanInt():
		e.text = strconv.AppendInt(e.text, v.Int(), 10)
	case v.CanFloat():
		e.text = strconv.AppendFloat(e.text, v.Float(), 'f', -1, 64)
	case kind == reflect.Struct:
		e.enclose('{', '}', margin, func(margin string) { e.fields(v, margin) })
	case isStrings(v) && !v.IsNil():
		e.enclose('[', ']', margin, func(margin string) {
			for i := range v.Len() {
				e.separate(margin)
				e.value(v.Index(i), margin)
			}
		})
	default:
		e.handOver(v, margin)
	}
}

func isStrings(v reflect.Value) bool { return v.Type() == reflect.TypeFor[[]string]() }

func (e *encoder) fields(v reflect.Value, margin string) {
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		name, omit := readTag(field.Tag)
		hasLength := value.Kind() == reflect.Slice || value.Kind() == reflect.Map
		switch {
		case field.Anonymous && name == "":
			e.fields(value, margin)
		case name == "-", name == "", omit && (hasLength && value.Len() == 0 || value.IsZero()):
		default:
			e.key(name, margin)
			e.value(value, margin)
		}
	}
}

// readTag returns a field's key, and whether it is left out when empty.
func readTag(tag reflect.StructTag) (name string, omit bool) {
	// Get, which checks and unquotes, was a third of this package's time.
	value, isFirst := strings.CutPrefix(string(tag), `json:"`)
	if !isFirst {
		value = tag.Get("json") + `"`
	}
	end := 0
	for value[end] != ',' && value[end] != '"' {
		end++
	}
	return value[:end], value[end] == ','
}

func (e *encoder) enclose(open, end byte, margin string, content func(margin string)) {
	e.text = append(e.text, open)
	empty := len(e.text)
	content(margin + e.indent)
	if len(e.text) > empty {
		e.newLine(margin)
	}
	e.text = append(e.text, end)
}

func (e *encoder) separate(margin string) {
	if last := e.text[len(e.text)-1]; last != '{' && last != '[' {
		e.text = append(e.text, ',')
	}
	e.newLine(margin)
}

func (e *encoder) newLine(margin string) {
	if e.indent != "" {
		e.text = append(append(e.text, '\n'), margin...)
	}
}

func (e *encoder) key(name, margin string) {
	e.separate(margin)
	e.text = append(jsondoc.AppendQuote(e.text, name), ':')
	if e.indent != "" {
		e.text = append(e.text, ' ')
	}
}

func (e *encoder) handOver(v reflect.Value, margin string) {
	text := bytes.NewBuffer(e.text)
	standard := json.NewEncoder(text)
	standard.SetEscapeHTML(false)
	standard.SetIndent(margin, e.indent)
	if err := standard.Encode(v.Interface()); err != nil {
		panic(err)
	}
	e.text = bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
