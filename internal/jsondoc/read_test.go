package jsondoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func parse(t interface{ Fatalf(string, ...any) }, text string) *Doc {
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return doc
}

func TestParseNamesTheLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                             "line 1: it is empty",
		"{\n\"max\": $MAX_ITERATIONS,\n}": "line 2: $MAX_ITERATIONS is an unexpanded variable",
		"{\r\"max\": ${MAX}}":             "line 2: ${MAX} is an unexpanded variable",
		"{\r\n\"a\": 1,\r\n":              "line 2: the JSON is truncated",
		`{"a": "b`:                        "line 1: the JSON is truncated",
		`{"a": tr`:                        "line 1: the JSON is truncated",
		"{\"a\": \"one\ntwo\"}":           "line 1: a string has a raw newline",
		`{"a": "C:\Users"}`:               "line 1: a backslash",
		"{\"a\": 1\n\"b\": 2}":            `line 2: expected a comma or }, but found "b": 2}`,
		`{a: 1}`:                          "line 1: expected a key in double quotes",
		`{"a": 'b'}`:                      "line 1: expected double quotes",
		`{"a": 020}`:                      "line 1: expected a comma or }",
		`{"a": nope}`:                     "line 1: expected a JSON value, but found nope}",
		`{"a" 1}`:                         "line 1: expected a colon",
		`[1 2]`:                           "line 1: expected a comma or ]",
		"\n[,,]":                          "line 2: expected a JSON value",
		"{\"a\": \"\t\"}":                 "line 1: a string has a raw tab",
		`[1,,2]`:                          "line 1: expected a JSON value",
		"{}\n{}":                          "line 2: expected nothing more",
		"{\n<<<<<<< HEAD\n":               "line 2: a merge conflict",
		"{\n/* open\n}":                   "line 2: a comment is never closed",
		"\x1b[31m":                        `line 1: expected a JSON value, but found \x1b[31m`,
		"[" + strings.Repeat("0,", maxValues) + "0]": "line 1: its commas and brackets make more than 2000000 values",
		strings.Repeat("[", 1<<20):                   "line 1: it is nested too deeply",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q gives %v; want %s", text, err, want)
		}
	}
}

func TestValues(t *testing.T) {
	asInt := func(v Value) (any, error) { return v.Int() }
	asBool := func(v Value) (any, error) { return v.Bool() }
	asText := func(v Value) (any, error) { return v.Text() }
	for _, test := range []struct {
		text string
		read func(Value) (any, error)
		want string
	}{
		{`{"key": 20}`, asInt, "20"},
		{`{"KEY": " 20"}`, asInt, "20"},
		{"\uFEFF// why\r\n{\"k\\u0065y\": /* c */ 20.0,}", asInt, "20"},
		{"{ // why\r\"key\": 20} // end", asInt, "20"},
		{`{"key": 20, "Key": "20"}`, asInt, "20"},
		{"{\"key\": 20,\n\"Key\": 5}", asInt, `line 2: duplicate key "Key" is 5 here but 20 on line 1; keep one`},
		{`{"key": 2.5}`, asInt, `line 1: "key" must be a whole number, but is 2.5`},
		{`{"key": 1e-999}`, asInt, `line 1: "key" must be a whole number, but is 1e-999`},
		{`{"key": 1e30}`, asInt, `line 1: "key" must be a whole number, but is 1e30`},
		{`{"key": "NaN"}`, asInt, `line 1: "key" must be a whole number, but is "NaN"`},
		{`{"key": "$MAX"}`, asInt, `line 1: "key" must be a whole number, but is "$MAX", an unexpanded variable`},
		{`{"key": null}`, asInt, `line 1: "key" must be a whole number, but is null`},
		{`{}`, asInt, `line 1: the value must be a whole number, but is missing`},
		{`[1]`, asInt, `line 1: the value must be an object, but is [1]`},
		{`{"key": "True"}`, asBool, "true"},
		{`{"key": "false"}`, asBool, "false"},
		{`{"key": 1}`, asBool, `line 1: "key" must be true or false, but is 1`},
		{`{"key": "a\n\ud83d\ude00 // b"}`, asText, "a\n😀 // b"},
		{`{"key": 1.10}`, asText, "1.10"},
		{`{"key": null}`, asText, ""},
		{`{"key": [1, /* c */ 2,]}`, asText, `line 1: "key" must be text, but is [1,2]`},
	} {
		var got any
		value, err := parse(t, test.text).Root().Get("key")
		if err == nil {
			got, err = test.read(value)
		}
		if err != nil {
			got = err
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s gives %v; want %s", test.text, got, test.want)
		}
	}
}

// FuzzRead holds both entry points to encoding/json's verdict.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -0.5e+3, "\u00e9", null]}`, `{"a":1,}`, "{} // c", `[]`, `{"a"`, "\uFEFF{}", `{"a":1}{}`, ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		standard := json.Valid([]byte(text))
		isObject := standard && strings.TrimSpace(text)[0] == '{'
		if err := Check([]byte(text)); (err == nil) != isObject {
			t.Errorf("Check(%q) = %v", text, err)
		}
		doc, err := Parse([]byte(text))
		if err != nil && standard && utf8.ValidString(text) {
			t.Errorf("Parse(%q) = %v", text, err)
		}
		if err == nil && (!json.Valid([]byte(doc.Root().Raw())) || string(doc.Bytes()) != text) {
			t.Errorf("%q is read as %q, and written as %q", text, doc.Root().Raw(), doc.Bytes())
		}
		var unquoted string
		if err := json.Unmarshal([]byte(Quote(text)), &unquoted); err != nil || utf8.ValidString(text) && unquoted != text {
			t.Errorf("Quote(%q) = %s", text, Quote(text))
		}
	})
}

func BenchmarkOnePass(b *testing.B) {
	raw := []byte(`{
  "active": true,
  "prompt": "` + strings.Repeat("Make the tests pass. ", 17) + `",
  "completionPromise": "COMPLETE",
  "maxIterations": 20,
  "currentIteration": 3,
  "sessionId": ""
}`)
	b.ReportAllocs()
	for b.Loop() {
		doc, err := Parse(raw)
		if err != nil {
			b.Fatal(err)
		}
		for _, key := range []string{"active", "prompt", "completionPromise", "maxIterations", "currentIteration", "sessionId"} {
			if _, err := doc.Root().Get(key); err != nil {
				b.Fatal(err)
			}
		}
		doc.Set(doc.Root(), "currentIteration", "4")
		doc.Set(doc.Root(), "sessionId", `"s-1"`)
		doc.Set(doc.Root(), "status", `"running"`)
		doc.Bytes()
	}
}
