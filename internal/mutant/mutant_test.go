package mutant

import (
	"slices"
	"strings"
	"testing"
)

func faultyLines(source Source, tests string, most int) (lines []string) {
	for _, m := range Pick([]Source{source}, tests, most) {
		lines = append(lines, strings.TrimSpace(strings.Split(m.Content, "\n")[m.Line-1]))
	}
	return lines
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		path, source string
		want         []string
	}{
		{"a.py", "def f():\n    return 0\n", []string{"return 1"}},
		{"a.py", "    return w * h\n", []string{"return 7919", "return w + h"}},
		{"a.py", "    if ready:\n        self.items.append(x)\n", []string{"if not (ready):", "pass"}},
		{"a.py", "def f():\n    \"\"\"Is 1 < 2?\n    return 3\n    \"\"\"\n    return None  # a == b\n", nil},
		{"a.js", "  if (a <= b) return 'no' // 1\r\n", []string{"if (a > b) return 'no' // 1", "if (a <= b) return 'nox' // 1"}},
		{"a.js", "import a from 'a'\nconst b = require('b')\n/* 1\n2 */\nwhile (a < b) {}\n", nil},
		{"a.ts", "  return []\n", nil},
		{"a.go", "func (c *Cup) Fill(n int) (string, error) {\n",
			[]string{"func (c *Cup) Fill(n int) (string, error) { if true { return *new(string), *new(error) };"}},
		{"a.go", "func Size() (n int) {\n", []string{"func Size() (n int) { if true { return  };"}},
		{"a.go", "func New() *Cup {\n\t\tfallthrough\n", []string{"func New() *Cup { if true { return new(Cup) };", ""}},
		{"a.rs", "pub fn size<'a>(s: &'a str) -> usize {\n",
			[]string{"pub fn size<'a>(s: &'a str) -> usize { if true { return Default::default(); }"}},
		{"a.rs", "    let q = '\"'; a == b\n    r#\"\n1 \" 2\n\"#\n", []string{"let q = '\"'; a != b"}},
		{"a.rb", "  @full = true\n  full = false\n", []string{"full = true"}},
		{"a.sh", "greet() { echo \"hello $1\" > out; }\n", []string{"greet() { echo x\"hello $1\" > out; }"}},
		{"notes.md", "1 < 2\n", nil},
	} {
		if got := faultyLines(Source{Path: c.path, Now: c.source}, "", 9); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.source, got, c.want)
		}
	}
}

func TestOnlyNewLinesGetFaultsAndTestedOnesFirst(t *testing.T) {
	old := "def area(w):\n    return 1\n"
	now := "def log():\n    return 2\n\n" + old + "\ndef perimeter(w):\n    return 3\n"
	got := faultyLines(Source{"shape.py", old, now}, "assert shape.perimeter(2) == 3", 5)
	if want := []string{"return 4", "return 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACallIsNoDeclaration(t *testing.T) {
	now := "function start() {\n  total(1)\n  if total(2) {\n  }\n}\nclass Cart {\n  total(n) {\n    return 3\n  }\n}\n"
	got := faultyLines(Source{Path: "cart.js", Now: now}, "assert(cart.total(0) == 3)", 1)
	if want := []string{"return 4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUseNewName(t *testing.T) {
	for source, want := range map[Source]bool{
		{"a.py", "", "def login(u): pass\n"}: true, {"a.js", "", "exports.login = () => {}\n"}: true,
		{"a.sh", "", "login() { :; }\n"}: true, {"a.go", "", "func (u User) login() {}\n"}: true,
		{"a.py", "def login(): pass\n", "def login(): return 1\n"}: false, {"a.py", "", "# def login\n"}: false,
		{"a.py", "", "def f():\n    login = 1\n"}: false, {"a.py", "", "def logout(): pass\n"}: false,
	} {
		if got := UseNewName([]Source{source}, `assert hasattr(a, "login")`); got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}
