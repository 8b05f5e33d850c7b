package criteria

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

// files maps names to contents, in which ´ stands for a backtick.
type files map[string]string

func (all files) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range all {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "´", "`")), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func load(t *testing.T, project files, name string) (loop.Criteria, string) {
	t.Helper()
	set, notes, err := Load(project.write(t), name)
	if err != nil {
		t.Fatalf("%v\n%v", err, project)
	}
	return set, strings.Join(notes, "\n")
}

var shapes = map[string]string{
	"sections":      "# Docs\n\nPromise: DOCS OK\nTime per pass: 15m\n\n## Method\n\nRead it.\n\n## Criteria\n\n### links\n\nThreshold: none broken\nCommand: ´a | b´\n\n### tone\n\nplain\n",
	"bold labels":   "**Promise:** ´<promise>DOCS OK</promise>´\n**Time per pass**: 15 minutes\n**Method:** Read it.\n## 1. links\n- **THRESHOLD:** none broken\n- **Command:**\n\n´´´sh\na | b\n´´´\n## 2. tone\n- Threshold: plain\n- Command: none\n",
	"bullets":       "## Promise\n\n´´´\nDOCS OK\n´´´\n## Time per pass\n15 min\n## Assessment method\nRead it.\n## Criteria\n<!-- - old: gone\n-->\n- [ ] **links**: none broken (command: ´a | b´)\n* tone — plain\n",
	"nested":        "Promise: \"DOCS OK\"\npass_time: 15m\nMethod:\nRead it.\nCriteria:\n1. links\n   - threshold: none broken\n   - command: a | b\n2. tone:\n   plain\n",
	"table":         "---\npromise: DOCS OK\ntimePerPass: 15m\nmethod: Read it.\n---\nCriteria\n--------\n| Criterion | Threshold | Command |\n|---|:-:|---|\n| links | none broken | ´a \\| b´ |\n\n| tone | plain | — |\n",
	"front matter":  "---\nname: docs\npromise: 'DOCS OK'\ntime_per_pass: 15m\nmethod: >\n  Read\n  it.\ncriteria:\n  - name: links\n    threshold: none broken\n    command: \"a | b\"\n  - name: tone\n    threshold: plain\n---\n",
	"only headings": "# Docs criteria\nPromise: DOCS OK\nTime per pass: 15m\n## links\n### Threshold\nnone broken\n### Command\n´a | b´\n## tone\nplain\n## Method\nRead it.\n",
}

func TestShapesAndEncodings(t *testing.T) {
	const want = "{docs DOCS OK Read it. 15m0s [] [{links none broken a | b 0} {tone plain  0}]}"
	for name, text := range shapes {
		text = strings.ReplaceAll(text, "´", "`")
		wide := []byte{0xff, 0xfe}
		for _, r := range text {
			wide = append(wide, byte(r), byte(r>>8))
		}
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n"), strings.ReplaceAll(text, "\n#", "\n\n\n#"), string(wide),
			strings.NewReplacer("\n#", "\n\ufeff#", "\nC", "\n\u200bC").Replace(text)} {
			set, notes := load(t, files{"docs.criteria.md": saved}, "docs.criteria.md")
			if got := fmt.Sprint(set); got != want || !strings.Contains(notes, `"tone" rests on`) || strings.Contains(notes, "not used") {
				t.Errorf("%s: got %s\n%s", name, got, notes)
			}
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const head = "## Criteria\n### a\n"
	for text, want := range map[string]string{
		"Just prose.":                              "line 1: no criteria",
		"Promise: A\nPromise: B":                   "line 2: the promise is given twice",
		"Promise:\n" + head:                        "line 1: the promise must",
		"Promsie: A":                               "line 1: \"Promsie\" is not a field",
		"\nTime per pass: 15":                      "line 2: \"15\" is not a length",
		"Levels: A > B":                            "line 1: list only",
		"## Method\nLook.\nCommand: x":             "line 3: this command belongs to no",
		head + "Comand: x":                         "line 3: \"Comand\" is not a field",
		head + "Command: x\nCommand: y":            "line 4: the command is given twice",
		head + "Command: x\nDetect: test":          "line 4: \"a\" has both",
		head + "Command: ´x´ or ´y´":               "line 3: put the whole command",
		head + "Command:\nmake test":               "line 3: put the command on",
		head + "Command: x \\\n  y":                "line 3: put a command of several",
		head + "Command:\n´´´\nx":                  "line 4: this code block is never closed",
		head + "´´´\nx\n´´´":                       "line 3: this code block would not be run",
		head + "Detect: docs":                      "line 3: \"docs\" cannot be detected",
		head + "Pending exit: 0":                   "line 3: the pending exit",
		head + "### A":                             "line 3: \"A\" is already",
		head + "<!-- x":                            "line 3: this comment",
		"## Criteria\n- tests: ´make test´":        "line 2: is `make test` a command",
		"| Name | Command |\n|-|-|\n| a | x | y |": "line 3: this row has 3 cells",
	} {
		if _, _, err := Load(files{"c.md": text}.write(t), "c.md"); err == nil || !strings.Contains(err.Error(), "c.md: "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestACommandMayHoldBackticks(t *testing.T) {
	const block, span = "cat <<'E'\n´´´\n<!-- x\n---\nE", "grep -c '´´´' a | b"
	for text, want := range map[string]string{
		"### a\nCommand:\n´´´´sh\n" + block + "\n´´´´":             block,
		"### a\nCommand:\n~~~\n" + block + "\n~~~":                 block,
		"- a\n  - Command:\n    ´´´\n    ~~~\n    ´´´x\n    ´´´":   "~~~\n´´´x",
		"### a\nCommand: ´" + span + "´":                           span,
		"### a\nCommand: ´´grep '<!--' a´´":                        "grep '<!--' a",
		"| Name | Command |\n|-|-|\n| a | ´´´´" + span + "´´´´ |":  span,
		"### a\nMethod:\n´´´´\n´´´\nCommand: no\n´´´´\nCommand: x": "x",
	} {
		set, _ := load(t, files{"c.md": "## Criteria\n" + text}, "c.md")
		if got := set.List[0].Command; got != strings.ReplaceAll(want, "´", "`") {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	set, notes := load(t, files{"c.md": "## Criteria\n- check: it holds\n- tests: pass\n  Command: \"$A\" \"b c\"\n\nStray words.\n## Speed\nFast enough.\n"}, "c.md")
	if got := fmt.Sprint(set.Promise, set.List); got != `ALL CRITERIA PASS[{check it holds  0} {tests pass "$A" "b c" 0}]` {
		t.Error(got)
	}
	if !strings.Contains(notes, "Line 6") || !strings.Contains(notes, `"Speed" (line 7)`) {
		t.Error(notes)
	}
}

func TestLookup(t *testing.T) {
	own := "Promise: MINE\n## Criteria\n- a"
	for _, c := range []struct {
		project    files
		name, want string
	}{
		{nil, "programming", "ALL PROGRAMMING CRITERIA PASS[]"},
		{files{"review": own}, "Review", "ALL REVIEW CRITERIA PASS[]"},
		{nil, "investigation", "ALL FALSIFICATION CRITERIA PASS[SPECULATIVE ALLEGED CREDIBLE VERIFIED]"},
		{files{"criteria/review.criteria.md": own}, "review", "MINE[]"},
		{files{".loophaus/criteria/docs.criteria.md": own}, "docs", "MINE[]"},
	} {
		if set, _ := load(t, c.project, c.name); fmt.Sprint(set.Promise, set.Levels) != c.want {
			t.Errorf("%s: got %+v", c.name, set)
		}
	}
	if _, _, err := Load(t.TempDir(), "programing"); err == nil || !strings.Contains(err.Error(), "Did you mean programming") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range shapes {
		f.Add(strings.ReplaceAll(text, "´", "`"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parse(text)
		if (err == nil) != (len(doc.items) > 0) || (err != nil && !strings.HasPrefix(err.Error(), "line ")) {
			t.Errorf("%d criteria, %v", len(doc.items), err)
		}
	})
}
