package jsondoc

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

const nested = "{\n  \"x\": [\n    1\n  ]\n}"

func TestSet(t *testing.T) {
	for _, test := range []struct{ name, before, raw, after string }{
		{"every duplicate", `{"K": 1, /* c */ "k":1}`, "2", `{"K": 2, /* c */ "k":2}`},
		{"an equal value", `{"k": "\u0041"}`, `"A"`, `{"k": "\u0041"}`},
		{"an empty file", "{}\n", "2", "{\n  \"k\": 2\n}\n"},
		{"a comment before a stray comma", "{/*c*/,}", "2", "{/*c*/\n  \"k\": 2}"},
		{"a stray comma", "{,}", "2", "{\n  \"k\": 2\n}"},
		{"one line", `{"a": 1}`, "2", `{"a": 1, "k": 2}`},
		{"minified", `{"a":1}`, nested, `{"a":1,"k":{"x":[1]}}`},
		{"a comment", "{\n \"a\": 1 // why\n}", "2", "{\n \"a\": 1, // why\n \"k\": 2\n}"},
		{"a trailing comma", "{\n  \"a\": 1,\n}", "2", "{\n  \"a\": 1,\n  \"k\": 2,\n}"},
		{"tabs and CRLF", "{\r\n\t\"a\": 1\r\n}", nested, "{\r\n\t\"a\": 1,\r\n\t\"k\": {\r\n\t\t\"x\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}"},
		{"a deep replacement", "{\n    \"k\": 0\n}", nested, "{\n    \"k\": {\n        \"x\": [\n            1\n        ]\n    }\n}"},
		{"UTF-16", "\xFF\xFE{\x00\"\x00k\x00\"\x00:\x001\x00}\x00", "2", "\xFF\xFE{\x00\"\x00k\x00\"\x00:\x002\x00}\x00"},
	} {
		doc := parse(t, test.before)
		doc.Set(doc.Root(), "k", "null")
		doc.Set(doc.Root(), "k", test.raw)
		if got := string(doc.Bytes()); got != test.after {
			t.Errorf("%s: got %q; want %q", test.name, got, test.after)
		}
	}
}

func TestDelete(t *testing.T) {
	for before, after := range map[string]string{
		`{"k": 1, "a": 2, "K": 3}`:                `{"a": 2}`,
		"{\n  \"k\": 1,\n  \"a\": 2\n}":           "{\n  \"a\": 2\n}",
		"{\n  \"a\": 2, // why\n  \"k\": 1\n}":    "{\n  \"a\": 2 // why\n}",
		"{ // a\n  \"k\": 1 // b\n}":              "{ // a\n // b\n}",
		"{ // why\n  \"k\": 1, \"a\": 2}":         "{ // why\n \"a\": 2}",
		"{\n  \"k\": {\n    \"inner\": 1\n  }\n}": "{}",
	} {
		doc := parse(t, before)
		doc.Delete(doc.Root(), "k")
		if got := string(doc.Bytes()); got != after {
			t.Errorf("%q becomes %q; want %q", before, got, after)
		}
	}
}

// scruffy writes a random document with every kind of spacing, comment and comma.
func scruffy(random *rand.Rand, depth int) string {
	gap := func() string {
		gaps := []string{"", "", "", " ", "\n", "\n  ", "\n  ", "\r\n\t", " // c \n", "/* c, ] */", "\n\n ", "/* c\n */ "}
		return gaps[random.IntN(len(gaps))]
	}
	if depth > 0 && random.IntN(4) < depth {
		return []string{"1", `"a, ]"`, "null"}[random.IntN(3)]
	}
	isObject := random.IntN(2) == 0
	var members []string
	for i := range random.IntN(4) {
		key := ""
		if isObject {
			key = `"k` + strconv.Itoa(i) + `"` + gap() + ":" + gap()
		}
		members = append(members, gap()+key+scruffy(random, depth+1)+gap())
	}
	inner := strings.Join(members, ",")
	if len(members) > 0 && random.IntN(4) == 0 {
		inner += ","
	}
	if isObject {
		return "{" + inner + gap() + "}"
	}
	return "[" + inner + gap() + "]"
}

func allValues(v Value) []Value {
	all := []Value{v}
	for _, child := range v.children() {
		all = append(all, allValues(child)...)
	}
	return all
}

func TestRemovingAnAdditionRestoresEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		original := scruffy(random, 0)
		doc := parse(t, original)
		index, count := random.IntN(len(allValues(doc.Root()))), 1+random.IntN(2)
		had := len(allValues(doc.Root())[index].Items())
		for i := range count {
			doc.Set(allValues(doc.Root())[index], "new"+strconv.Itoa(i), nested)
			doc.Append(allValues(doc.Root())[index], nested)
		}
		added := string(doc.Bytes())
		doc = parse(t, added)
		for i := range count {
			doc.Delete(allValues(doc.Root())[index], "new"+strconv.Itoa(i))
			doc.Remove(allValues(doc.Root())[index], had+i)
		}
		if got := string(doc.Bytes()); got != original {
			t.Fatalf("\noriginal %q\nadded    %q\nremoved  %q", original, added, got)
		}
	}
}

// editAtRandom queues edits all through a value, and returns what the value should then be.
func editAtRandom(random *rand.Rand, doc *Doc, value Value) (want any) {
	object, array := map[string]any{}, []any{}
	for i, child := range value.children() {
		edited := editAtRandom(random, doc, child)
		switch random.IntN(4) {
		case 0:
			doc.Delete(value, child.Key())
			doc.Remove(value, i)
			continue
		case 1:
			doc.Replace(child, "true")
			edited = true
		}
		object[child.Key()], array = edited, append(array, edited)
	}
	if random.IntN(2) == 0 {
		doc.Set(value, "new", "false")
		doc.Append(value, "false")
		object["new"], array = false, append(array, false)
	}
	switch {
	case value.IsObject():
		return object
	case value.IsArray():
		return array
	}
	return decode(value)
}

func decode(value Value) (decoded any) {
	if err := json.Unmarshal([]byte(value.Raw()), &decoded); err != nil {
		return err
	}
	return decoded
}

func TestManyEditsAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		original := scruffy(random, 0)
		doc := parse(t, original)
		want := editAtRandom(random, doc, doc.Root())
		edited, err := Parse(doc.Bytes())
		if err != nil || !reflect.DeepEqual(decode(edited.Root()), want) {
			t.Fatalf("%q\nbecomes %q (%v)\nwant %v", original, doc.Bytes(), err, want)
		}
	}
}
