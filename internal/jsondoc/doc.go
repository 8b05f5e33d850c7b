// Package jsondoc reads JSON as people write it, and edits it without disturbing what they wrote.
// It is the one place that guards against truncated, ambiguous or hostile JSON.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/jsonc"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// maxValues bounds a document's memory, far above real use.
const maxValues = 2_000_000

// Doc is a parsed document and the edits queued for it. Its values always show it as it was parsed.
type Doc struct {
	// standard is text with spaces in place of comments and trailing commas. An offset fits both.
	text, standard string
	encoding       text.Encoding
	// changes are kept by the offset of their value.
	changes map[int]*change
}

// Check returns an error unless payload is exactly one complete object in standard JSON.
// A payload that passes is safe to give to gjson.
func Check(payload []byte) error {
	if err := checkSyntax(payload); err != nil {
		return err
	}
	if bytes.TrimSpace(payload)[0] != '{' {
		return errors.New("the JSON is not an object")
	}
	return nil
}

// Parse reads a document in any encoding that text.Decode knows, with comments and trailing commas allowed.
// Its errors are *text.LineError.
func Parse(raw []byte) (*Doc, error) {
	if len(raw) > disk.MaxSize {
		return nil, text.ErrorAt(1, "the file is too large")
	}
	decoded, encoding, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	standard := withoutComments(decoded)
	if err := checkSyntax(standard); err != nil {
		return nil, err
	}
	count := func(mark string) int { return bytes.Count(standard, []byte(mark)) }
	if count(",")+count("[")+count("{") > maxValues {
		return nil, text.ErrorAt(1, fmt.Sprintf("its commas and brackets make more than %d values", maxValues))
	}
	return &Doc{string(decoded), string(standard), encoding, map[int]*change{}}, nil
}

// withoutComments returns a copy with spaces in place of comments, and of commas before a closing bracket.
func withoutComments(source []byte) []byte {
	out := bytes.Clone(source)
	for i, c := range out {
		// jsonc ends a comment only at LF.
		if c == '\r' && !bytes.HasPrefix(out[i:], []byte("\r\n")) {
			out[i] = '\n'
		}
	}
	return jsonc.ToJSONInPlace(out)
}

// Root returns the outermost value.
func (d *Doc) Root() Value {
	start := len(d.standard) - len(strings.TrimLeft(d.standard, space))
	return Value{doc: d, head: start, start: start, end: len(strings.TrimRight(d.standard, space))}
}

// Encode is json.Marshal for text that people read: it leaves <, > and & alone. An empty indent gives one line.
func Encode(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Quote returns s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(s string) string {
	quoted, _ := Encode(s, "")
	return string(quoted)
}
