package project

import (
	"strings"
	"testing"
)

func TestFilesWithoutGit(t *testing.T) {
	t.Setenv("PATH", "")
	root := files{
		"a.py": "", ".env": "", "dist/a.js": "", "vendor/a.go": "", "testdata/a.py": "",
		"node_modules/a/a.js": "", "a/.mypy_cache/a.json": "", "env/CACHEDIR.TAG": "", ".loophaus/state.json": "",
	}.write(t)
	if got := strings.Join(Files(root), " "); got != ".env a.py dist/a.js testdata/a.py vendor/a.go" {
		t.Error("all:", got)
	}
	if got := strings.Join(ownFiles(root), " "); got != "a.py" {
		t.Error("own:", got)
	}
}
