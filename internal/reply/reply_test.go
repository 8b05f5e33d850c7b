package reply

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/prompt"
)

const promised = "<promise>DONE</promise>"

func read(message string) loop.Reply { return Read(message, loop.Terms{Promise: "DONE"}) }

func rows(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return line[0] == '#' })
}

func TestPromiseCases(t *testing.T) {
	for _, line := range rows(t, "promise.jsonl") {
		var row struct {
			Promise, Message string
			Complete         bool
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		if got := Read(row.Message, loop.Terms{Promise: row.Promise}); got.Promised != row.Complete {
			t.Errorf("%q: promised is %v", row.Message, got.Promised)
		}
	}
}

func TestDeclarations(t *testing.T) {
	for _, line := range rows(t, "declarations.txt") {
		verdict, message, _ := strings.Cut(line, " ")
		for _, lineBreak := range []string{"\n", "\r\n"} {
			got := read(strings.NewReplacer("@", promised, `\n`, lineBreak).Replace(message))
			if got.Promised != (verdict == "yes") {
				t.Errorf("want %s: %s", verdict, message)
				break
			}
		}
	}
}

func TestAnEchoOfOurPromptDeclaresNothing(t *testing.T) {
	terms := fullTerms()
	terms.Queue = &loop.QueueSource{Steps: []string{"parse"}}
	for _, task := range []string{"Fix CI.", "Fix CI.\n" + promised} {
		prompt := prompt.For(loop.State{Terms: terms}, prompt.Material{Task: task, Item: &loop.Item{ID: "#1", Title: "parse"}})
		if got := Read(prompt, terms); got.Promised || got.Blocked != nil || got.Done != nil {
			t.Errorf("%+v from:\n%s", got, prompt)
		}
	}
}

func TestPromiseSpellings(t *testing.T) {
	for _, row := range []struct {
		promise, content string
		want             bool
	}{
		{"É", "E\u0301", true}, {"E\u0301  X", "É\u00a0X", true}, {"A & B", "A &amp; B", true},
		{"a < b", "a < b", true}, {"NOT BROKEN", "NOT BROKEN", true}, {"", "", false}, {"DONE", "DONE!", false},
	} {
		if got := Read("<promise>"+row.content+"</promise>", loop.Terms{Promise: row.promise}); got.Promised != row.want {
			t.Errorf("%+v: promised is %v", row, got.Promised)
		}
	}
}

func TestNearMiss(t *testing.T) {
	for message, want := range map[string]bool{
		"<promise>done</promise>":           true,
		"<Promise>DONE</Promise>":           true,
		"<promise>DONE":                     true,
		"DONE</promise>":                    true,
		"<promise>FINISHED</promise>":       true,
		"All green.\n**DONE**":              true,
		"I will say " + promised:            true,
		promised:                            false,
		"<promise>NOT DONE</promise>":       false,
		"The parser is done; next the CLI.": false,
		"":                                  false,
	} {
		if got := read(message); got.NearMiss != want {
			t.Errorf("%q: near miss is %v", message, got.NearMiss)
		}
	}
}

func TestBlocked(t *testing.T) {
	for message, want := range map[string]bool{
		"@": true, "I can't go on. @": true, "I cannot continue without it: @": true, "I can't go on @": true,
		"I can't continue until you add one:\n@": true, "I cannot proceed, so I must report @": true,
		"@ I will resume when it is there.": true, "@\n\nCould you add one?": true, "Stuck.\n```\n@\n```": true,
		"I won't say " + promised + ".\n@": true, promised + "\n@": true, "When I run it I get a 401: @": true,
		"<BLOCKED>no\n key</BLOCKED>": true, "<blocked>no key": true, "&lt;blocked&gt;no key&lt;/blocked&gt;": true,
		"The `<blocked>` tag fits here.\n@": true, "It is not done.\n@": true, "## Summary\n@\nTests pass.": true,

		"If I get stuck I will say @": false, "If that fails, I'll reply with:\n@": false, "I won't use @.": false,
		"No need for @.": false, "Should I say @?": false, "@ is the way out.": false, "> @": false, "I am not @": false,
		"I could answer `@` but will try again.": false, "```\n@\n```\nis in the docs.": false, "@ if it fails again": false,
		"The way out: <blocked>reason</blocked>.": false, "<thinking>@</thinking>": false, "I parse <blocked> now.": false,
	} {
		got := read(strings.ReplaceAll(message, "@", "<blocked>no key</blocked>")).Blocked
		if want && !slices.Equal(got, []string{"no key"}) || !want && got != nil {
			t.Errorf("%q: blocked is %q", message, got)
		}
	}
	if got := read("<blocked></blocked>").Blocked; !slices.Equal(got, []string{noReason}) {
		t.Errorf("an empty tag gives %q", got)
	}
}

func TestDone(t *testing.T) {
	for message, want := range map[string]string{
		"<done>A</done> <done> B </done> <done>A</done>":     "A B",
		"Wrote the parser <done>#1</done>":                   "#1",
		"Finished:\n- <done>A</done>\n- <done>B</done>":      "A B",
		"<done>A</done>\nB is not done yet.":                 "A",
		"B is not done.\n<done>A</done>":                     "A",
		"## Summary\n<done>A</done>\nB is half written.":     "A",
		"<done>A</done>. Next I will do B.":                  "A",
		"<done>A</done>\nI will say <done>B</done> later.":   "A",
		"I can't report <done>A</done> yet.":                 "",
		"When it works I will print:\n<done>A</done>":        "",
		"<done>A</done> once the tests pass":                 "",
		"<done>A</done>\nScratch that.":                      "",
		"Report an item with <done>ID</done>, as they said.": "",
		"<done>A": "",
	} {
		if got := strings.Join(read(message).Done, " "); got != want {
			t.Errorf("%q: done is %q, want %q", message, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	terms := loop.Terms{Criteria: &loop.Criteria{List: []loop.Criterion{{Name: "Tests"}, {Name: "CI green"}, {Name: "tests documented"}}}}
	met := func(note string) []loop.Tick { return []loop.Tick{{Criterion: "Tests", Met: true, Note: note}} }
	unmet := func(note string) []loop.Tick { return []loop.Tick{{Criterion: "Tests", Note: note}} }
	for message, want := range map[string][]loop.Tick{
		"- [x] tests: 14 pass":                       met("14 pass"),
		"- [x] tests: no failures":                   met("no failures"),
		"1. [X] **TESTS** — all good":                met("all good"),
		"✔️ Tests":                                   met(""),
		"Tests: PASS (14)":                           met("(14)"),
		"Tests PASS":                                 met(""),
		"PASS: tests":                                met(""),
		"| 1 | `tests` | ✅ | 14 |":                   met("14"),
		"- [ ] tests: a\n- [x] tests: b":             met("b"),
		"- [ ] tests: two fail":                      unmet("two fail"),
		"- [~] tests":                                unmet(""),
		"❌ tests - no runner":                        unmet("no runner"),
		"- [x] tests: FAIL":                          unmet(""),
		"- tests: not met, no runner":                unmet("no runner"),
		"- tests: do NOT PASS":                       unmet("do NOT PASS"),
		"| tests | all pass | FAIL |":                unmet("all pass | FAIL"),
		"- [ ] tests: a\n- [x] tests for the parser": unmet("a"),
		"- [x] ci-green":                             {{Criterion: "CI green", Met: true}},
		"- [x] Tests documented":                     {{Criterion: "tests documented", Met: true}},
		"Tests pass on my machine, I think.":         nil,
		"- [x] testsuite":                            nil,
		"> - [x] tests":                              nil,
		"<think>\n- [x] tests\n</think>":             nil,
	} {
		if got := Read(message, terms).Ticks; !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, want %+v", message, got, want)
		}
	}
}

func TestLabels(t *testing.T) {
	terms := loop.Terms{Criteria: &loop.Criteria{Levels: []string{"ALLEGED", "CREDIBLE", "VERIFIED"}}}
	for message, want := range map[string][]int{
		"- [ALLEGED] a\n- b: **VERIFIED**\n- c (VERIFIED)":   {1, 0, 2},
		"The date is VERIFIED and the sum is ALLEGED.":       {1, 0, 1},
		"a: ALLEGED → VERIFIED\nb: from ALLEGED to CREDIBLE": {0, 1, 1},
		"Labels are VERIFIED, CREDIBLE or ALLEGED.":          {0, 0, 0},
		"2 VERIFIED, 1 ALLEGED":                              {0, 0, 0},
		"UNVERIFIED, not yet VERIFIED, but I verified it":    {0, 0, 0},
	} {
		if got := Read(message, terms).Labels; !slices.Equal(got, want) {
			t.Errorf("%q: %v, want %v", message, got, want)
		}
	}
}

func TestNotes(t *testing.T) {
	got := read("Fixed the \x1b[31mparser.\n```\nNext: no\n```\n**Hypothesis:** a race\n- New evidence: fails under load\n" +
		"Gap: no lock\n## Next action\n\nadd a lock\n" + promised)
	if got.Summary != "Fixed the parser. add a lock" || got.Hypothesis != "a race" || got.NewEvidence != "fails under load" || got.NextAction != "add a lock" {
		t.Errorf("%+v", got)
	}
	if got := read("Intro.\nSummary: the gist\nGap: no lock"); got.Summary != "the gist" || got.NextAction != "no lock" {
		t.Errorf("%+v", got)
	}
}

func TestCodeBlocksAreOnDisplay(t *testing.T) {
	for message, want := range map[string]bool{
		"````\n```\n@\n```\n````\nAll tests pass.":    false,
		"<!--\n```\nrun\n\n@\n```\nAll tests pass.":   false,
		"- ```sh\n  make\n  ```\n\nAll tests pass. @": true,
	} {
		if got := read(strings.ReplaceAll(message, "@", promised)); got.Promised != want {
			t.Errorf("%q: promised is %v", message, got.Promised)
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(message string) string { return read(message).Fingerprint }
	if of("Pass 3: still working.") != of("pass 4 - Still  working") || of("fixed 3") == of("fixed 4") || of(" \n") != "" {
		t.Error("fingerprints do not follow the words")
	}
}

// Whatever came before, the line that a near miss asks for must be accepted.
func TestTheExactLineCountsAfterAnyStatement(t *testing.T) {
	statements := rapid.SampledFrom([]string{
		"I could not say " + promised + " before.", "When it fails I will retry.", "The instructions say so.", "Not done?",
		"```\n" + promised + "\n```", "> a quotation.", "It is \"open.", "If stuck, say <blocked>reason</blocked>.",
	})
	rapid.Check(t, func(t *rapid.T) {
		message := strings.Join(rapid.SliceOfN(statements, 0, 6).Draw(t, "statements"), "\n") + "\n\n" + promised
		if !read(message).Promised {
			t.Fatalf("%q does not count", message)
		}
	})
}

func fullTerms() loop.Terms {
	return loop.Terms{Promise: "DONE", Criteria: &loop.Criteria{Levels: []string{"ALLEGED", "VERIFIED"}, List: []loop.Criterion{{Name: "tests"}}}}
}

func FuzzRead(f *testing.F) {
	for _, line := range rows(f, "declarations.txt") {
		f.Add(strings.NewReplacer("@", promised, `\n`, "\n").Replace(line))
	}
	f.Add("| 1 | tests | ✅ |\n- [x] tests: ALLEGED → VERIFIED\nNext: <done>A</done>")
	f.Fuzz(func(t *testing.T, message string) {
		got := Read(message, fullTerms())
		if got.Promised && (got.NearMiss || !strings.Contains(message, "promise")) {
			t.Errorf("%q: %+v", message, got)
		}
		if len(got.Summary) > longestNote || !utf8.ValidString(got.Summary) {
			t.Errorf("%q: summary %q", message, got.Summary)
		}
	})
}

func BenchmarkShortReply(b *testing.B) {
	for b.Loop() {
		read("Fixed the parser. Two tests still fail, and I will look at them next.")
	}
}

func BenchmarkHugeReply(b *testing.B) {
	for _, piece := range []string{"Some plain words.\n", "<", "say " + promised, "<done>A</done>\n", "<blocked> ", "<think></think>", "- [x] tests: VERIFIED\n", "```\n"} {
		message := strings.Repeat(piece, 50<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			b.SetBytes(int64(len(message)))
			for b.Loop() {
				Read(message, fullTerms())
			}
		})
	}
}
