package doctor

import "testing"

func spellings() []string {
	return []string{
		"[a.\"b.c\"]\nd = \"x\"",
		"# [z]\n[ a . 'b.c' ] # y\n  d='x' # z",
		"a.\"b\\u002ec\".d = \"\\u0078\"",
		"[a]\n'b.c' = { e = [1, \"]\", [2]], f = {g = 1}, d = \"x\" }",
		"[a.'b.c']\nd = '''x'''\nt = \"\"\"\n[a.'b.c']\nd = \\\"\"\"\nd = \"y\"\"\"\"",
		"[a.'b.c']\nlist = [\n  [1], # ]\n  {d = 'y'},\n]\nwhen = 2020-01-01 10:00:00\nd = 'x'\n[[other]]\nd = 'y'",
	}
}

func TestTOMLSpellingsAgree(t *testing.T) {
	for _, text := range spellings() {
		if got := parseTOML(text).get("a", "b.c", "d"); got != "x" {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func FuzzTOML(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parseTOML("first = 1\n[table]\n"+text).get("first") != "1" {
			t.Errorf("%q changed a key above it", text)
		}
	})
}
