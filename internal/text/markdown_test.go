package text

import (
	"strings"
	"testing"
)

// ticks lets a test write a backtick as ´.
func ticks(s string) string { return strings.ReplaceAll(s, "´", "`") }

func TestKindOfEachLine(t *testing.T) {
	// The letters are prose, opening fence, code, closing fence and comment.
	const letters = "p(c)!"
	for _, test := range []struct {
		comments     Comments
		source, want string
	}{
		{NoComments, "a\n´´´sh\n\n´´´\nb", "p(c)p"},
		{NoComments, "´´´´\n´´´\n~~~~\n´´´´ x\n´´´´´", "(ccc)"},
		{NoComments, "~~~ a ´b´ ~\n´´´\n~~~", "(c)"},
		{NoComments, "´´´a´´´\n´´\n~~a~~", "ppp"},
		{NoComments, "1. ´´´\r\n   - ´´´\r   ´´´\n- a\n      ~~~\n      ~~~", "(c)p()"},
		{NoComments, "<!--\n´´´", "p( open at 2"},
		{LineComments, " <!--\n´´´\n--> a\nb <!--\n<!-- c --> d", "!!!p!"},
		{LineComments, "´´´\n<!--\n´´´\n<!--\n", "(c)! open at 4"},
		{InlineComments, "a <!--\n´´´\n--> b\n´´a ´ <!--´´", "p!pp"},
	} {
		got := ""
		var line MarkdownLine
		for line = range Markdown(ticks(test.source), test.comments) {
			got += string(letters[line.Kind])
		}
		if line.Closer != "" {
			got += " open at " + string(rune('0'+line.OpenedAt))
		}
		if got != test.want {
			t.Errorf("%q: got %s, want %s", test.source, got, test.want)
		}
	}
}

func TestPartsOfALine(t *testing.T) {
	heading := func(s string) string { level, title := Heading(s); return strings.Repeat("h", level) + title }
	bullet := func(s string) string { rest, _ := CutBullet(s); return rest }
	box := func(s string) string { mark, rest, _ := CutBox(s); return mark + "|" + rest }
	span := func(s string) string { code, rest, _ := CutCodeSpan(s); return code + "|" + rest }
	pipe := func(s string) string { return s[IndexOutsideCode(s, "|")+1:] }
	for _, test := range []struct {
		read       func(string) string
		line, want string
	}{
		{heading, " ## A ##", "hhA"}, {heading, "# C#", "hC#"}, {heading, "#", "h"}, {heading, "#12 a", ""},
		{bullet, "- a", "a"}, {bullet, "12)\ta", "a"}, {bullet, "•\u00a0a", "a"},
		{bullet, "-a", "-a"}, {bullet, "1.2 a", "1.2 a"}, {bullet, "**a**", "**a**"},
		{box, "[x] a", "x| a"}, {box, "a [x]", "|"},
		{span, "´a´ b", "a| b"}, {span, "´a ´´´ b´.", "a ´´´ b|."}, {span, "´´ ´a´ ´´", "´a´|"}, {span, "´´a´´´", "|"},
		{pipe, "´´a ´ | b´´ | c", " c"}, {pipe, "´a | b", "´a | b"},
	} {
		if got := test.read(ticks(test.line)); got != ticks(test.want) {
			t.Errorf("%q: got %q, want %q", test.line, got, test.want)
		}
	}
}

// Marks are written back by these offsets.
func FuzzMarkdownOffsets(f *testing.F) {
	f.Add(" - [ ] a\r\n\r\u00a0```\n<!-- b\n")
	f.Fuzz(func(t *testing.T, source string) {
		end := 0
		for line := range Markdown(source, LineComments) {
			if line.Start != end || !strings.HasPrefix(source[end+line.Indent:], line.Text) || line.Number != LineAt(source, end) {
				t.Fatalf("%+v", line)
			}
			end = line.End
		}
		if end != len(source) {
			t.Errorf("read %d of %d bytes", end, len(source))
		}
	})
}
