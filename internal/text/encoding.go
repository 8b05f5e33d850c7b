package text

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Encoding is how a file stores its text. The zero value is UTF-8 with no byte order mark.
type Encoding struct {
	wide, bigEndian, marked bool
}

// Decode returns raw as UTF-8 with no byte order mark, and the encoding that turns it back.
// Line ends are untouched. Its errors are *LineError.
func Decode(raw []byte) ([]byte, Encoding, error) {
	encoding, text := detect(raw), raw
	if encoding.wide {
		var whole bool
		text, whole = fromUTF16(raw, encoding.bigEndian)
		if !whole {
			return nil, encoding, faultAt(text, len(text), "the UTF-16 text is damaged or cut short")
		}
	}
	text, encoding.marked = bytes.CutPrefix(text, []byte(byteOrderMark))
	if !utf8.Valid(text) {
		return nil, encoding, faultAt(text, firstInvalid(text), "the text is not valid UTF-8")
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, encoding, faultAt(text, at, "a NUL byte: the file is binary, damaged or mixes encodings")
	}
	return text, encoding, nil
}

// Encode returns UTF-8 text in the encoding.
func (e Encoding) Encode(text []byte) []byte {
	if e.marked {
		text = append([]byte(byteOrderMark), text...)
	}
	if !e.wide {
		return text
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if e.bigEndian {
		order = binary.BigEndian
	}
	raw := make([]byte, 0, 2*len(text))
	var units [2]uint16
	for _, r := range string(text) {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			raw = order.AppendUint16(raw, unit)
		}
	}
	return raw
}

// detect knows UTF-16 by its mark or, without one, by the zero byte in each space, line end and ASCII letter.
func detect(raw []byte) Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte{0xFF, 0xFE}):
		return Encoding{wide: true}
	case bytes.HasPrefix(raw, []byte{0xFE, 0xFF}):
		return Encoding{wide: true, bigEndian: true}
	}
	sample := raw[:min(len(raw), 1024)]
	if bytes.IndexByte(sample, 0) < 0 {
		return Encoding{}
	}
	var little, big int
	for i := 0; i+1 < len(sample); i += 2 {
		first, second := sample[i], sample[i+1]
		switch {
		case second == 0 && first >= '\t' && first < utf8.RuneSelf:
			little++
		case first == 0 && second >= '\t' && second < utf8.RuneSelf:
			big++
		}
	}
	// UTF-8 with a stray NUL, or with UTF-16 appended to it, must not be read as UTF-16 throughout.
	start, _, _ := bytes.Cut(sample, []byte{0})
	if little == big || len(start) >= 4 && readsAsUTF8(start) {
		return Encoding{}
	}
	return Encoding{wide: true, bigEndian: big > little}
}

func readsAsUTF8(text []byte) bool {
	return utf8.Valid(text) && !bytes.ContainsFunc(text, func(r rune) bool { return r < '\t' })
}

// fromUTF16 returns as much as can be decoded, and whether that is all.
func fromUTF16(raw []byte, bigEndian bool) (text []byte, whole bool) {
	var order binary.ByteOrder = binary.LittleEndian
	if bigEndian {
		order = binary.BigEndian
	}
	text = make([]byte, 0, len(raw)/2)
	for ; len(raw) >= 2; raw = raw[2:] {
		r := rune(order.Uint16(raw))
		if utf16.IsSurrogate(r) {
			if len(raw) < 4 {
				return text, false
			}
			raw = raw[2:]
			r = utf16.DecodeRune(r, rune(order.Uint16(raw)))
			if r == utf8.RuneError {
				return text, false
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(raw) == 0
}

func firstInvalid(text []byte) int {
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func faultAt(text []byte, offset int, cause string) error {
	return ErrorAt(LineAt(string(text[:offset]), offset), cause+"; save the file as UTF-8")
}
