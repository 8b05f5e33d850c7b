package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyNamesAndContentsCount(t *testing.T) {
	for _, name := range []string{"a.zip", "a.tar.gz"} {
		packed := func(content string, mode fs.FileMode, age time.Duration) []byte {
			dir := t.TempDir()
			folder, archive := filepath.Join(dir, "folder"), filepath.Join(dir, name)
			path, when := filepath.Join(folder, "file"), time.Now().Add(-age)
			err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(path, []byte(content), mode), os.Chtimes(path, when, when), pack(archive, folder))
			data, readErr := os.ReadFile(archive)
			if err := errors.Join(err, readErr); err != nil {
				t.Fatal(err)
			}
			return data
		}
		first := packed("one", 0o600, 0)
		if !bytes.Equal(first, packed("one", 0o644, time.Hour)) {
			t.Errorf("%s depends on a file's time or umask", name)
		}
		if bytes.Equal(first, packed("two", 0o600, 0)) {
			t.Errorf("%s does not depend on a file's content", name)
		}
	}
}
