package secret

import "reflect"

// HiddenIn returns a copy of a value with the secrets hidden in every text that it exports. That comes before any
// escaping, which would keep a secret from being found.
func HiddenIn[T any](f *Filter, value T) T {
	f.hideAll(reflect.ValueOf(&value).Elem())
	return value
}

// hideAll copies whatever it would otherwise change in the original.
func (f *Filter) hideAll(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(f.Hide(v.String()))
	case reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		f.hideAll(copied.Elem())
		v.Set(copied)
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			f.hideAll(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			f.hideAll(v.Field(i))
		}
	}
}
