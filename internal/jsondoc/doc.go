// Package jsondoc reads JSON as people write it, and edits it without disturbing what they wrote.
// It is the one place that guards against truncated, ambiguous or hostile JSON.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"unsafe"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/text"
)

// Limits on a document, far above real use.
const (
	MaxDepth  = 1000
	maxValues = 2_000_000
)

// Doc is a parsed document and the edits queued for it. Its values always show it as it was parsed.
type Doc struct {
	text     string
	encoding text.Encoding
	// nodes lists every value in the order of the text, each container before its children.
	nodes []node
	// extras are the comments and trailing commas, in order.
	extras []span

	replaced map[int32]string
	changed  map[int32]*change
}

type span struct{ start, end int32 }

type node struct {
	span
	// key includes its quotes. In an array it is empty, and sits at the value's start.
	key span
	// comma is the offset of the comma that follows the value, or 0.
	comma int32
	// next is the index of the first node that is not inside this one.
	next int32
}

// Check returns an error unless payload is exactly one complete object in standard JSON.
// A payload that passes is safe to give to gjson.
func Check(payload []byte) error {
	// The scanner keeps nothing, so a payload of many megabytes need not be copied.
	s := scanner{text: unsafe.String(unsafe.SliceData(payload), len(payload)), strict: true}
	if err := s.document(); err != nil {
		return err
	}
	if s.text[skipSpace(s.text, 0)] != '{' {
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
	text, encoding, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	s := scanner{text: string(text), nodes: make([]node, 0, min(len(text)/24+8, 1<<16))}
	if err := s.document(); err != nil {
		return nil, err
	}
	doc := &Doc{text: s.text, encoding: encoding, nodes: s.nodes, extras: s.extras}
	doc.replaced, doc.changed = map[int32]string{}, map[int32]*change{}
	return doc, nil
}

// Root returns the outermost value.
func (d *Doc) Root() Value { return Value{doc: d} }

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
