package quickjson

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

// fill sets about half of all fields, however deep, so that a new field is tested without being named here.
func fill(v reflect.Value, r *rand.Rand) {
	texts := []string{"plain", "{", "[", "a \"quote\" \\ <tag> \n\t\x01", "完了 \u2028"}
	if r.Intn(3) == 0 && v.Kind() != reflect.Struct {
		return
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(r.Int63n(1<<32), r.Int63n(1e9)).UTC()))
	case kind == reflect.String:
		v.SetString(texts[r.Intn(len(texts))])
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(r.Int63() - 1<<62)
	case v.CanFloat():
		v.SetFloat(r.Float64() * 1000)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), r)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), r)
		fill(v.Index(1), r)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, key := range texts {
			value := reflect.New(v.Type().Elem()).Elem()
			fill(value, r)
			v.SetMapIndex(reflect.ValueOf(key), value)
		}
	default:
		for i := range v.NumField() {
			if v.Type().Field(i).Tag.Get("json") != "-" {
				fill(v.Field(i), r)
			}
		}
	}
}

func agrees[T any](t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for round := range 300 {
		var original, viaStandard, viaOurs T
		fill(reflect.ValueOf(&original).Elem(), r)
		ours := Encode(&original, []string{"", "  "}[round%2])
		standard, _ := json.Marshal(original)
		if err := json.Unmarshal(ours, &viaStandard); err != nil || !reflect.DeepEqual(viaStandard, original) {
			t.Fatalf("encoding/json misreads (%v):\n%s\nwant:\n%s", err, ours, standard)
		}
		if err := Decode(standard, &viaOurs); err != nil || !reflect.DeepEqual(viaOurs, original) {
			t.Fatalf("Decode misreads (%v):\n%s", err, standard)
		}
	}
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	t.Run("state", agrees[loop.State])
	t.Run("record", agrees[loop.Record])
	t.Run("several tags", agrees[struct {
		First  string `json:"first,omitempty" yaml:"a"`
		Second int    `yaml:"b,flow" json:"second"`
	}])
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"pass":"3"}`, `{"PASS":3,"new":1}`, `{"limit":{"max":1.5}}`, `{"allowed":["a",1]}`, `{"owner":null}`, `{"id":"x"`, `[]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var ours, standard loop.State
		ourErr, standardErr := Decode(text, &ours), json.Unmarshal(text, &standard)
		if (ourErr == nil) != (standardErr == nil) || ours.Pass != standard.Pass || ours.Limit != standard.Limit || len(ours.Allowed) != len(standard.Allowed) {
			t.Errorf("got %+v and %v, want %+v and %v", ours, ourErr, standard, standardErr)
		}
	})
}
