package quickjson

import (
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/jsondoc"
)

// Decode reads an object into the zero struct that pointer points to. Text that Encode would not
// have written goes to encoding/json, which also words the errors.
func Decode(text []byte, pointer any) error {
	target := reflect.ValueOf(pointer).Elem()
	if jsondoc.Check(text) == nil && decode(gjson.ParseBytes(text), target) {
		return nil
	}
	target.SetZero()
	return json.Unmarshal(text, pointer)
}

func decode(from gjson.Result, into reflect.Value) (ok bool) {
	if moment, isTime := into.Addr().Interface().(*time.Time); isTime {
		return moment.UnmarshalJSON([]byte(from.Raw)) == nil
	}
	switch kind := into.Kind(); {
	case kind == reflect.String:
		into.SetString(from.Str)
		return from.Type == gjson.String
	case kind == reflect.Bool:
		into.SetBool(from.Bool())
		return from.IsBool()
	case into.CanInt():
		n, err := strconv.ParseInt(from.Raw, 10, 64)
		into.SetInt(n)
		return err == nil
	case kind == reflect.Struct:
		ok = from.IsObject()
		from.ForEach(func(key, value gjson.Result) bool {
			field := fieldNamed(into, key.Str)
			ok = ok && field.IsValid() && decode(value, field)
			return ok
		})
		return ok
	case isStrings(into) && from.IsArray():
		texts := []string{}
		ok = true
		from.ForEach(func(_, value gjson.Result) bool {
			texts, ok = append(texts, value.Str), ok && value.Type == gjson.String
			return ok
		})
		*into.Addr().Interface().(*[]string) = texts
		return ok
	}
	return json.Unmarshal([]byte(from.Raw), into.Addr().Interface()) == nil
}

func fieldNamed(v reflect.Value, wanted string) reflect.Value {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		name, _ := readTag(field.Tag)
		if field.Anonymous && name == "" {
			if inner := fieldNamed(v.Field(i), wanted); inner.IsValid() {
				return inner
			}
		} else if name == wanted && name != "" && name != "-" {
			return v.Field(i)
		}
	}
	return reflect.Value{}
}
