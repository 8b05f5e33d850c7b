package text

import (
	"bytes"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	const unmarked = "line 1: a NUL byte: the file is UTF-16 with no byte order mark"
	for _, test := range []struct{ name, raw, text, fault string }{
		{name: "empty"},
		{name: "UTF-8", raw: "é\r\n", text: "é\r\n"},
		{name: "UTF-8 with a mark", raw: "\xEF\xBB\xBFa", text: "a"},
		{name: "PowerShell", raw: "\xFF\xFEa\x00\r\x00\n\x00\x3D\xD8\x00\xDE", text: "a\r\n😀"},
		{name: "big-endian", raw: "\xFE\xFF\x00a", text: "a"},
		{name: "little-endian, no mark", raw: "{\x00}\x00", fault: unmarked},
		{name: "big-endian, no mark", raw: "\x00{\x00}", fault: unmarked},
		{name: "no mark, and not UTF-8 either", raw: "\xE9\x00", fault: unmarked},
		{name: "UTF-32", raw: "\xFF\xFE\x00\x00a\x00\x00\x00", fault: unmarked},
		{name: "only a mark", raw: "\xFF\xFE"},
		{name: "a replacement character that is meant", raw: "\xFF\xFE\xFD\xFF", text: "\uFFFD"},
		{name: "Latin-1 after a mark", raw: "\xEF\xBB\xBF\n\xE9", fault: "line 2: the text is not valid UTF-8"},
		{name: "Latin-1", raw: "a\nb\r\ncaf\xE9", fault: "line 3: the text is not valid UTF-8"},
		{name: "half a character", raw: "\xFF\xFE\n\x00a", fault: "line 2: the text is not valid UTF-16"},
		{name: "lone surrogate", raw: "\xFF\xFE\x3D\xD8a\x00", fault: "line 1: the text is not valid UTF-16"},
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
