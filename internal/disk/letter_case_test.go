package disk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestANameIsFoldedOnlyWhereItsFolderIgnoresCase(t *testing.T) {
	// Only the folder "Exact" tells cases apart.
	same := func(a, _ string) bool { return filepath.Base(filepath.Dir(a)) != "Exact" }
	for path, want := range map[string]string{
		"/":                      "/",
		"/Users/Änne/My App":     "/users/änne/my app",
		"/Volumes/Exact/App":     "/volumes/exact/App",
		"/Volumes/Exact/APP/Src": "/volumes/exact/APP/src",
	} {
		if got := foldCase(filepath.FromSlash(path), same); got != filepath.FromSlash(want) {
			t.Errorf("%s has the key %s, want %s", path, got, want)
		}
	}
}

func TestTwoSpellingsShareAKeyOnlyIfTheyAreOneFolder(t *testing.T) {
	first := filepath.Join(t.TempDir(), "App")
	second := filepath.Join(filepath.Dir(first), strings.ToUpper("App"))
	if err := os.Mkdir(first, 0o755); err != nil {
		t.Fatal(err)
	}
	one := os.IsExist(os.Mkdir(second, 0o755)) && MayIgnoreCase
	if (Key(first) == Key(second)) != one || SameName(first, second) != one {
		t.Errorf("the keys are %s and %s, but they are one folder: %v", Key(first), Key(second), one)
	}
}
