package history

import (
	"path/filepath"
	"testing"

	"ralph-loop/state"
)

func TestHidePaths(t *testing.T) {
	top := t.TempDir()
	home := filepath.Join(top, "Ann Lee")
	root := filepath.Join(home, "my app")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	h := History{Store: &state.Store{Root: root}}
	for text, want := range map[string]string{
		"`" + root + "/check.sh` in " + root:        "`./check.sh` in .",
		"see " + home + "/notes:12":                 "see ~/notes:12",
		filepath.ToSlash(root) + "/a.go":            "./a.go",
		"cc -I" + top + "/include":                  "cc -I…/include",
		"PATH=" + top + "/bin file://" + top + "/a": "PATH=…/bin …/a",
		"GET /api/users >/dev/null src/tmp/a":       "GET /api/users >/dev/null src/tmp/a",
		"https://example.com/tmp/a":                 "https://example.com/tmp/a",
	} {
		if got := h.HidePaths(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
