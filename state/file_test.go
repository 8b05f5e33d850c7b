package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const sixFields = `{
  "active": true,
  "prompt": "Descale the 水壶",
  "completionPromise": "CLEAN",
  "maxIterations": 20,
  "currentIteration": 3,
  "sessionId": "cook"
}
`

// scratch returns an empty project, whose pins go to a scratch folder too.
func scratch(tb testing.TB) *Store {
	tb.Setenv("XDG_STATE_HOME", tb.TempDir())
	return At(tb.TempDir())
}

func put(tb testing.TB, path, content string) {
	tb.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		tb.Fatal(err)
	}
}

func contentOf(tb testing.TB, path string) []byte {
	tb.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return raw
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

// savings are the ways in which editors and shells store the same text.
func savings() map[string]func(string) string {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	return map[string]func(string) string{
		"UTF-8":             func(text string) string { return text },
		"BOM":               func(text string) string { return "\uFEFF" + text },
		"CRLF":              crlf,
		"PowerShell":        func(text string) string { return inUTF16("\uFEFF"+crlf(text), binary.LittleEndian) },
		"big-endian UTF-16": func(text string) string { return inUTF16("\uFEFF"+text, binary.BigEndian) },
	}
}

func edited(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// typings are the ways in which people write the same six fields.
func typings() map[string]string {
	return map[string]string{
		"plain":          sixFields,
		"one line":       edited(sixFields, "\n", ""),
		"blank lines":    "\n\n" + edited(sixFields, "\n", "\n\n"),
		"tabs":           edited(sixFields, "  ", "\t"),
		"comments":       "// mine\n" + edited(sixFields, "20,", `20, // "maxIterations": 5`, `"prompt"`, `/* the task */ "prompt"`, `"cook"`, `"cook" // me`),
		"trailing comma": edited(sixFields, `"cook"`, `"cook",`),
		"quoted values":  edited(sixFields, "20", `"20"`, "true", `"True"`),
		"a decimal":      edited(sixFields, "20", "20.0"),
		"key case":       edited(sixFields, "active", "ACTIVE", "prompt", "Prompt", "maxIterations", "maxiterations", "currentIteration", "CurrentIteration", "sessionId", "sessionID"),
		"snake case":     edited(sixFields, "Promise", "_promise", "Iteration", "_iteration", "Id", "-id"),
		"agreeing twins": edited(sixFields, "20,", `20, "MaxIterations": "20",`),
		"a whole tag":    edited(sixFields, "CLEAN", "<promise>CLEAN</promise>"),
		"escapes":        edited(sixFields, "水壶", `\u6c34\u58f6`),
		"other keys":     edited(sixFields, "{", `{"a.b@c": {"active": false, "n": 1.50}, "big": 12345678901234567890,`),
	}
}

func countPass(change *Change) error {
	change.Pass++
	change.Record = &loop.Record{Pass: change.Pass}
	return nil
}

func TestAStateFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	for typing, text := range typings() {
		for saving, save := range savings() {
			t.Run(typing+", "+saving, func(t *testing.T) {
				store := scratch(t)
				put(t, store.Path(), save(text))
				s, err := store.Peek()
				if err != nil || s.Status != loop.Running || s.Terms.Task != "Descale the 水壶" || s.Terms.Promise != "CLEAN" ||
					s.Limit.Max != 20 || s.Pass != 3 || s.Owner.Session != "cook" {
					t.Fatalf("got %+v, %v", s, err)
				}
			})
		}
	}
}

// Only the count may change, and values that we write may take their standard form.
func TestWritingBackLosesNothing(t *testing.T) {
	standard := func(text string) string {
		return edited(text, `"20"`, "20", "20.0", "20", `"True"`, "true", ",", "", " ", "", "\n", "", "\r", "", "\t", "")
	}
	for typing, content := range typings() {
		for _, saving := range []string{"BOM", "PowerShell"} {
			t.Run(typing+", "+saving, func(t *testing.T) {
				store, saved := scratch(t), savings()[saving](content)
				put(t, store.Path(), saved)
				if _, err := store.Update(countPass); err != nil {
					t.Fatal(err)
				}
				before, encoding, _ := text.Decode([]byte(saved))
				after, kept, err := text.Decode(contentOf(t, store.Path()))
				if err != nil || kept != encoding {
					t.Errorf("the encoding has changed: %v", err)
				}
				if bytes.Contains(before, []byte("\r\n")) && bytes.Count(after, []byte("\n")) != bytes.Count(after, []byte("\r\n")) {
					t.Errorf("the line ends are mixed: %q", after)
				}
				theirs, _, _ := strings.Cut(string(after), `"`+recordKey+`"`)
				if want := strings.TrimSuffix(standard(edited(string(before), ": 3,", ": 4,")), "}"); standard(theirs) != want {
					t.Errorf("got\n%s\nfrom\n%s", after, before)
				}
				// The file alone must say it, as it does to another tool.
				t.Setenv("XDG_STATE_HOME", t.TempDir())
				if s, err := At(store.Root).Peek(); err != nil || s.Pass != 4 || s.Limit.Max != 20 || s.Terms.Promise != "CLEAN" {
					t.Errorf("it reads back as %+v, %v", s, err)
				}
			})
		}
	}
}

func TestDefaultsAndTextsThatOnlyLookLikeVariables(t *testing.T) {
	for _, c := range []struct {
		fields, task, promise string
		limit                 int
	}{
		{`"prompt": "x"`, "x", "DONE", 100},
		{`"prompt": "x", "completionPromise": null, "maxIterations": 0`, "x", "", 0},
		{`"prompt": "x", "completionPromise": "", "maxIterations": "0"`, "x", "", 0},
		{`"prompt": "x", "maxIterations": 7, "max_iterations": "theirs"`, "x", "DONE", 7},
		{`"prompt": "x", "_maxIterations": 7, "ralph_loop": "theirs"`, "x", "DONE", 100},
		{`"prompt": "$HOME is unset", "completionPromise": "$100"`, "$HOME is unset", "$100", 100},
		{`"prompt": "$(date)", "completionPromise": "100%"`, "$(date)", "100%", 100},
	} {
		store := scratch(t)
		put(t, store.Path(), `{"active": true, `+c.fields+"}")
		if s, err := store.Peek(); err != nil || s.Terms.Task != c.task || s.Terms.Promise != c.promise || s.Limit.Max != c.limit {
			t.Errorf("%s: got %+v, %v", c.fields, s, err)
		}
	}
}

func TestASessionIsTheSameWithSpaceAroundIt(t *testing.T) {
	store := scratch(t)
	put(t, store.Path(), edited(sixFields, "cook", ` cook\r`))
	if s, err := store.Peek(); err != nil || s.Owner.Session != "cook" {
		t.Fatalf("got %q, %v", s.Owner.Session, err)
	}
}

func TestAnAmbiguousFileIsNamedAndLeftAlone(t *testing.T) {
	for _, c := range []struct{ old, with, line, cause string }{
		{"20", "$MAX_ITERATIONS", "line 5", "unexpanded"},
		{"20", "${MAX_ITERATIONS}", "line 5", "unexpanded"},
		{"20", `"$MAX_ITERATIONS"`, "line 5", "unexpanded"},
		{"20", "", "line 5", "expected a JSON value"},
		{"20", `"twenty"`, "line 5", "whole number"},
		{"20", `""`, "line 5", "whole number"},
		{"20", "null", "line 5", "whole number"},
		{"20", "2.5", "line 5", "whole number"},
		{"20", "-1", "line 5", "from 0"},
		{"20", "99999999999", "line 5", "maxIterations"},
		{"20", "20,\n\"MAXITERATIONS\": 5", "line 6", "duplicate"},
		{"true", "true,\n\"active\": false", "line 3", "duplicate"},
		{"true", `"maybe"`, "line 2", "true or false"},
		{`"active": true,`, "", "line 1", `no "active"`},
		{"Descale the 水壶", " ", "line 3", "empty"},
		{"Descale the 水壶", "$ARGUMENTS", "line 3", "unexpanded"},
		{`"Descale the 水壶"`, `["Descale"]`, "line 3", "must be text"},
		{"CLEAN", "${COMPLETION_PROMISE:-DONE}", "line 4", "unexpanded"},
		{"CLEAN", "{{ promise }}", "line 4", "unexpanded"},
		{"cook", "$CLAUDE_SESSION_ID", "line 7", "unexpanded"},
		{"cook", "%SESSION_ID%", "line 7", "unexpanded"},
		{"\"\n}\n", "", "line 7", ""},
		{"}\n", "}\n{}", "line 9", ""},
		{`"cook"`, `"cook", "ralphLoop": {"format": 99}`, "line 7", "newer"},
	} {
		for _, saving := range []string{"UTF-8", "PowerShell"} {
			t.Run(c.with+", "+saving, func(t *testing.T) {
				store, saved := scratch(t), savings()[saving](edited(sixFields, c.old, c.with))
				put(t, store.Path(), saved)
				_, err := store.Update(countPass)
				if !errors.Is(err, ErrUnreadable) || !strings.Contains(err.Error(), store.Path()+": "+c.line+":") || !strings.Contains(err.Error(), c.cause) {
					t.Errorf("want %s and %q, got %v", c.line, c.cause, err)
				}
				if string(contentOf(t, store.Path())) != saved {
					t.Error("the file has changed")
				}
			})
		}
	}
}

// Whatever reads as a loop can be written back, and then reads as the same loop.
func FuzzStateFile(f *testing.F) {
	for _, text := range typings() {
		f.Add([]byte(text))
	}
	f.Add([]byte(savings()["PowerShell"](sixFields)))
	f.Add([]byte(edited(sixFields, "{", `{"ralphLoop": {"format": 1, "id": "1-2", "status": "running", "pinned": true, "limit": {"max": 20},
		"terms": {"verify": ["true"]}, "clock": {"started": "2026-01-02T03:04:05+01:00", "elapsed": 5}},`)))
	store := scratch(f)
	read := func(raw []byte) (loop.State, error) {
		file := stateFile{raw: raw}
		file.info, _ = os.Stat(store.Root)
		if err := file.parse(); err != nil {
			return loop.State{}, err
		}
		return store.fromFile(&file)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		s, err := read(raw)
		if err != nil {
			if _, located := errors.AsType[*text.LineError](err); !located {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		if s.Pass < 0 || s.Limit.Max < 0 {
			t.Fatalf("pass %d of %d", s.Pass, s.Limit.Max)
		}
		written, err := render(raw, s)
		if err != nil {
			t.Fatal(err)
		}
		again, err := read(written)
		if err != nil || again.Status.Active() != s.Status.Active() || again.Pass != s.Pass || again.Limit.Max != s.Limit.Max ||
			again.Terms.Task != s.Terms.Task || again.Owner.Session != s.Owner.Session {
			t.Fatalf("%+v\nwas written as %s\nand read as %+v, %v", s, written, again, err)
		}
	})
}
