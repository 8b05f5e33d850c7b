package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestForms(t *testing.T) {
	line := func(s string) string { return OneLine(s, 5) }
	for _, c := range []struct {
		form     func(string) string
		in, want string
	}{
		{Printable, "é\tb\n", "é\tb\n"},
		{Printable, "\x1b[1;31mred\x1b[0m\x1b(B\r\n", "red\n"},
		{Printable, "\x1b]8;;target\x1b\\link\x1b]8;;\a", "link"},
		{Printable, "\x1b]0;never closed\nnext", "\nnext"},
		{Printable, "a\u202eb\x00\u009b\xff\x1b", "ab"},
		{line, " a\r\n b ", "a b"},
		{line, "ééééé", "ééééé"},
		{line, "éééééé", "éééé…"},
		{Visible, `grep "é\n" x`, `grep "é\n" x`},
		{Visible, "a\nb\r\x1b[2K\u200b\u3164\xff", `a\nb\r\x1b[2K\u200b\u3164\xff`},
		{ShellWord, "src/é-1.go", "src/é-1.go"},
		{ShellWord, "", "''"},
		{ShellWord, "A=b", "'A=b'"},
		{ShellWord, "it's $x", `'it'\''s $x'`},
	} {
		if got := c.form(c.in); got != c.want {
			t.Errorf("%q: got %q, want %q", c.in, got, c.want)
		}
	}
}

func FuzzForms(f *testing.F) {
	f.Add("\x1b[31ma\x1b]0;t\a\xc2\x1b\x9b\n")
	f.Fuzz(func(t *testing.T, s string) {
		for _, got := range []string{strings.NewReplacer("\n", "", "\t", "").Replace(Printable(s)), OneLine(s, 9), Visible(s)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
				t.Errorf("%q is not printable", got)
			}
		}
	})
}
