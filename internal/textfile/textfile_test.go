package textfile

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

func TestDecode(t *testing.T) {
	for _, test := range []struct{ name, raw, text, fault string }{
		{name: "empty"},
		{name: "UTF-8", raw: "é\r\n", text: "é\r\n"},
		{name: "UTF-8 with a mark", raw: "\xEF\xBB\xBFa", text: "a"},
		{name: "PowerShell", raw: "\xFF\xFEa\x00\r\x00\n\x00\x3D\xD8\x00\xDE", text: "a\r\n😀"},
		{name: "big-endian", raw: "\xFE\xFF\x00a", text: "a"},
		{name: "little-endian, no mark", raw: "{\x00}\x00", text: "{}"},
		{name: "big-endian, no mark", raw: "\x00{\x00}", text: "{}"},
		{name: "Cyrillic, no mark", raw: "\x34\x04\x30\x04 \x00\x34\x04", text: "да д"},
		{name: "Latin-1", raw: "a\nb\r\ncaf\xE9", fault: "line 3: the text is not valid UTF-8"},
		{name: "half a character", raw: "\xFF\xFE\n\x00a", fault: "line 2: the UTF-16 text is damaged"},
		{name: "lone surrogate", raw: "\xFF\xFE\x3D\xD8a\x00", fault: "line 1: the UTF-16 text is damaged"},
		{name: "zeroed by a crash", raw: "\x00\x00\x00\x00", fault: "line 1: a NUL byte"},
		{name: "UTF-16 appended to UTF-8", raw: "one\nt\x00w\x00o\x00", fault: "line 2: a NUL byte"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text, encoding, err := Decode([]byte(test.raw))
			if test.fault != "" {
				if err == nil || !strings.HasPrefix(err.Error(), test.fault) {
					t.Fatalf("got %q, %v; want %s", text, err, test.fault)
				}
				return
			}
			if err != nil || string(text) != test.text || string(encoding.Encode(text)) != test.raw {
				t.Errorf("got %q, %v, which encodes as %q", text, err, encoding.Encode(text))
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a", "\xFF\xFEa\x00", "\x00a\x00b", "\xEF\xBB\xBF\xEF\xBB\xBF"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		if text, encoding, err := Decode(raw); err == nil && !bytes.Equal(encoding.Encode(text), raw) {
			t.Errorf("%q comes back as %q", raw, encoding.Encode(text))
		}
	})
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
