package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := Read(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantFiles(t *testing.T, folder string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != want {
		t.Errorf("the folder holds %v, %v; want %d files", entries, err, want)
	}
}

func TestReadText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "task.md")
	if _, err := ReadText(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	must(t, Replace(path, []byte("\uFEFFa\r\nb\rc\n")))
	if text, err := ReadText(path); err != nil || text != "a\nb\nc\n" {
		t.Errorf("got %q, %v", text, err)
	}
	must(t, os.Truncate(path, MaxSize+1))
	for refused, cause := range map[string]string{path: "larger than", filepath.Dir(path): "a folder"} {
		if _, err := ReadText(refused); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v; want %s", err, cause)
		}
	}
}

func TestRacingWritersLeaveOneWholeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	var writers sync.WaitGroup
	for _, letter := range "abcdefgh" {
		writers.Go(func() {
			for range 20 {
				if err := Replace(path, bytes.Repeat([]byte{byte(letter)}, 4096)); err != nil {
					t.Error(err)
				}
				if got, err := Read(path); err == nil && (len(got) != 4096 || bytes.Count(got, got[:1]) != 4096) {
					t.Errorf("read a mixed or partial file of %d bytes", len(got))
				}
			}
		})
	}
	writers.Wait()
	wantFiles(t, filepath.Dir(path), 1)
}

func TestAFailedWriteNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gone", "state.json")
	if err := Replace(path, nil); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "write "+path+": ") {
		t.Errorf("got %v", err)
	}
}

func TestReplaceGivesNewContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan")
	for _, content := range []string{"a long first text", "short", ""} {
		must(t, Replace(path, []byte(content)))
		wantContent(t, path, content)
	}
}

func TestBelow(t *testing.T) {
	for _, c := range []struct {
		path, name string
		inside     bool
	}{
		{"/work/app/src/lid.go", "src/lid.go", true},
		{"/work/app", ".", true},
		{"/work/app/..lid", "..lid", true},
		{"/work/app2/lid.go", "/work/app2/lid.go", false},
		{"/work/app/../lid.go", "/work/app/../lid.go", false},
		{"src/lid.go", "src/lid.go", false},
	} {
		folder, path := filepath.FromSlash("/work/app"), filepath.FromSlash(c.path)
		name, inside := Below(folder, path)
		if filepath.ToSlash(name) != c.name || inside != c.inside || Within(folder, path) != c.inside {
			t.Errorf("Below(%q) = %q, %v; want %q, %v", c.path, name, inside, c.name, c.inside)
		}
	}
}
