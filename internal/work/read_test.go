//go:build unix

package work

import (
	"errors"
	"io/fs"
	"testing"
)

func TestReaderGivesExactBytes(t *testing.T) {
	root := newRepo(t, emptyRepo+`echo '* text=auto' >.gitattributes; printf 'a\r\n' >crlf; ln -s crlf link; commit
		echo b >private; chmod 700 private`)
	r, _ := save(t, root, "L", "start")
	sh(t, root, "rm crlf link private; echo c >later")
	start, err := r.Find("L", "start")
	must(t, err)
	read, err := r.Reader(start)
	must(t, err)
	for name, want := range map[string]string{"crlf": "a\r\n", "link": "crlf", "private": "b\n"} {
		content, mode, err := read(name)
		if string(content) != want || name == "private" && mode != 0o700 || name == "link" && mode != fs.ModeSymlink {
			t.Errorf("%s: %q, %v, %v", name, content, mode, err)
		}
	}
	if _, _, err := read("later"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}
