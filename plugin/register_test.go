package plugin

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/host/claude"
	"ralph-loop/internal/hosts"
)

func edited(t *testing.T, path string, before map[string]string, edit func(*settings) error) *settings {
	t.Helper()
	s, err := openSettings(path, before)
	must(t, err)
	must(t, edit(s))
	must(t, os.WriteFile(path, s.data, 0o600))
	return s
}

func installation(name, binary string) host.Installation {
	spec, _ := hosts.Named(name)
	return spec.Install(host.Place{Binary: binary})
}

func addCodex(binary string) func(*settings) error {
	return func(s *settings) error { return s.addHooks(installation("codex", binary).Hooks) }
}

func settingsAsSaved() []string {
	return []string{
		"", "\n", "{}", "{ }\n", "{\n}\n", "{ /* none */ }", "{\n  // none\n}", "\xef\xbb\xbf{\"a\":1}", "\xff\xfe{\x00}\x00",
		`{"hooks":{}}`, `{"hooks": { }}`, "{\n\t\"hooks\": {\n\t}\n}", `{"hooks":null,"env":null}`, `{"env": { }, "a": 1}`,
		`{"hooks":{"Stop":[]}}`, "{\n  \"hooks\": {\n    \"Stop\": [\n    ]\n  }\n}\n", `{"hooks":{"Stop":[ /* off */ ]}}`,
		"{\r\n    \"a\": 1, // one\r\n}\r\n", "{\n  \"a\": 1 // one\n}", `{"a":"http://b"}`,
		`{"hooks":{"enabled":true,"Stop":[{"hooks":[{"command":"ralph-loop hook"}]}, 3],"Other":[]}}`,
		`{"env":{"` + claude.BlockCapVariable + `":20}}`, `{"env":{"` + claude.BlockCapVariable + `":"0"}}`,
	}
}

func TestEditsUndoByteForByte(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	for _, text := range settingsAsSaved() {
		for _, pair := range [][2]func(*settings) error{
			{addCodex("/bin/ralph-loop"), (*settings).removeHooks},
			{
				func(s *settings) error { return s.raiseCap(claude.BlockCapVariable) },
				func(s *settings) error { return s.restoreCap(claude.BlockCapVariable) },
			},
		} {
			put(t, path, text)
			s := edited(t, path, nil, pair[0])
			if s = edited(t, path, s.before, pair[0]); s.edited {
				t.Errorf("%q changed on the second go", text)
			}
			if s = edited(t, path, s.before, pair[1]); string(s.data) != text {
				t.Errorf("%q came back as %q", text, s.data)
			}
		}
	}
}

// ending is that of each hook's shell line.
func ending() string {
	if windows {
		return "; exit 0"
	}
	return " || exit 1"
}

func TestUpgradeKeepsEveryHookInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hooks.json")
	old := `{"type":"command","command":"/old/ralph-loop hook --host codex --via user"}`
	put(t, path, `{"hooks":{"Retired":[{"hooks":[`+old+`]}],"Stop":[{"hooks":[`+old+`,{"command":"a"}]},{"hooks":[{"command":"b"}]},{"hooks":[`+old+`]}]}}`)
	s := edited(t, path, nil, addCodex("/new/ralph-loop"))
	got := gjson.GetBytes(s.data, "hooks.Stop.#.hooks.#.command|@ugly").Raw
	if want := `[["/new/ralph-loop hook --host codex --via user` + ending() + `","a"],["b"]]`; got != want || strings.Contains(string(s.data), "Retired") {
		t.Errorf("got %s", s.data)
	}
}

// Codex silently skips a trusted hook once any of this changes.
func TestCodexEntriesAreFrozen(t *testing.T) {
	timeouts := map[string]string{"Stop": "86400", "UserPromptSubmit": "86400", "PreToolUse": "30", "SessionStart": "30", "SessionEnd": "3", "Interrupt": "3"}
	var released []string
	for _, h := range installation("codex", "/b/ralph-loop").Hooks {
		want := `{"hooks":[{"type":"command","command":"/b/ralph-loop hook --host codex --via user` + ending() + `","timeout":` + timeouts[h.Event] + `}]}`
		if got := host.ToJSON(h.Group(), ""); got != want {
			t.Errorf("%s is now %s", h.Event, got)
		}
		released = append(released, `"`+h.Event+`":[`+strings.Replace(want, ending(), "", 1)+`]`)
	}
	path := filepath.Join(t.TempDir(), "hooks.json")
	put(t, path, `{"hooks":{`+strings.Join(released, ",")+`}}`)
	if s := edited(t, path, nil, addCodex("/b/ralph-loop")); s.edited {
		t.Errorf("an upgrade rewrote the entries of 0.1.0 as %s", s.data)
	}
}

func FuzzSettings(f *testing.F) {
	for _, text := range settingsAsSaved() {
		f.Add(text)
	}
	// A comma in an empty object or list is not put back.
	strayComma := regexp.MustCompile(`(?s)[\[{](\s|/\*.*?\*/|//[^\r\n]*)*,`)
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "settings.json")
		put(t, path, text)
		s, err := openSettings(path, nil)
		if err != nil || len(s.ownHooks()) > 0 || addCodex("/bin/ralph-loop")(s) != nil || strayComma.MatchString(text) {
			return
		}
		put(t, path, string(s.data))
		if s = edited(t, path, s.before, (*settings).removeHooks); string(s.data) != text {
			t.Errorf("%q came back as %q", text, s.data)
		}
	})
}
