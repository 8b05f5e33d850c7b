package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func spellings() []string {
	return []string{
		"[a.\"b.c\"]\nd = \"x\"",
		"# [z]\n[ a . 'b.c' ] # y\n  d='x' # z",
		"a.\"b\\u002ec\".d = \"\\u0078\"",
		"\xef\xbb\xbf[a]\r\n'b.c' = {\r\n  d = 'x',\r\n}",
		"[a]\n'b.c' = { e = [1, \"]\", [2]], f = {g = 1}, d = \"x\" }",
		"[a.'b.c']\nd = '''x'''\nt = \"\"\"\n[a.'b.c']\nd = \\\"\"\"\nd = \"y\"\"\"\"",
		"[a.'b.c']\nlist = [\n  [1], # ]\n  {d = 'y'},\n]\nwhen = 2020-01-01 10:00:00\nd = 'x'\n[[other]]\nd = 'y'",
	}
}

func TestTOMLSpellingsAgree(t *testing.T) {
	for _, text := range spellings() {
		if got := configOf(t, text).get("a", "b.c", "d"); got != "x" {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestADeeplyNestedConfigIsNoCrash(t *testing.T) {
	if got := configOf(t, "a = "+strings.Repeat("[{b=", 1<<20)).get("a", "b"); got != nil {
		t.Errorf("got %v", got)
	}
}

func configOf(t *testing.T, text string) config {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readConfig(path)
}

// The hash is the one that Codex 0.177.3 lists for this hook.
func TestHookHash(t *testing.T) {
	got := hookHash("stop", gjson.Result{}, gjson.Parse(`{"type":"command","command":"/bin/true x","timeout":86400}`))
	if want := "sha256:5b08d6659ef34f836cffc5fe2605a36b05297c6548d676b464beef1db0dbf2d6"; got != want {
		t.Errorf("got %s", got)
	}
}
