package text

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8Mark, littleEndianMark, bigEndianMark = "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"

// Encoding is how a file stores its text. The zero value is UTF-8 with no byte order mark.
type Encoding struct{ mark string }

// Decode reads UTF-8, or UTF-16 with its byte order mark. It returns UTF-8 with no mark, and the encoding that
// turns it back. Line ends are untouched. Its errors are *LineError.
func Decode(raw []byte) ([]byte, Encoding, error) {
	text, encoding := raw, encodingOf(raw)
	// A file with no mark is spared the copy, since it may have 64 MB.
	if encoding.mark != "" {
		// This cannot fail: damage comes through as it is in UTF-8, and as U+FFFD in UTF-16.
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		const cause = "a NUL byte: the file is UTF-16 with no byte order mark, UTF-32, binary or damaged"
		return nil, encoding, faultAt(text, at, cause)
	}
	if !utf8.Valid(text) || !bytes.Equal(encoding.Encode(text), raw) {
		at := bytes.IndexRune(text, utf8.RuneError)
		return nil, encoding, faultAt(text, at, "the text is not valid "+encoding.name())
	}
	return text, encoding, nil
}

func encodingOf(raw []byte) Encoding {
	for _, mark := range []string{utf8Mark, littleEndianMark, bigEndianMark} {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return Encoding{mark}
		}
	}
	return Encoding{}
}

func (e Encoding) name() string {
	if e.mark == littleEndianMark || e.mark == bigEndianMark {
		return "UTF-16"
	}
	return "UTF-8"
}

// Encode returns UTF-8 text in the encoding.
func (e Encoding) Encode(text []byte) []byte {
	switch e.mark {
	case utf8Mark:
		text = slices.Concat([]byte(utf8Mark), text)
	case littleEndianMark:
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	case bigEndianMark:
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	}
	return text
}

func faultAt(text []byte, offset int, cause string) error {
	return ErrorAt(LineAt(string(text[:offset]), offset), cause+"; save the file as UTF-8")
}
