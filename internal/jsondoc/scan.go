package jsondoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// scanner validates a document in one pass. Unless it is strict, it also records where everything is.
type scanner struct {
	text   string
	at     int
	strict bool
	nodes  []node
	extras []span
}

func (s *scanner) document() error {
	s.skip()
	if s.at == len(s.text) {
		return s.fault(0, "it is empty")
	}
	if err := s.value(span{int32(s.at), int32(s.at)}, 1); err != nil {
		return err
	}
	s.skip()
	if s.at < len(s.text) {
		return s.unexpected("nothing more after the end of the JSON")
	}
	return s.checkCount()
}

func (s *scanner) checkCount() error {
	if len(s.nodes)+len(s.extras) >= maxValues {
		return s.fault(s.at, fmt.Sprintf("there are %d or more values and comments", maxValues))
	}
	return nil
}

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func skipSpace(text string, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

// commentEnd returns the end of the comment at text[at], or at itself if no whole comment is there.
func commentEnd(text string, at int) int {
	switch rest := text[at:]; {
	case strings.HasPrefix(rest, "//"):
		if length := strings.IndexAny(rest, "\r\n"); length >= 0 {
			return at + length
		}
		return len(text)
	case strings.HasPrefix(rest, "/*"):
		if length := strings.Index(rest[2:], "*/"); length >= 0 {
			return at + length + 4
		}
	}
	return at
}

func (s *scanner) skip() {
	for {
		s.at = skipSpace(s.text, s.at)
		if s.strict || s.peek() != '/' {
			return
		}
		end := commentEnd(s.text, s.at)
		if end == s.at {
			return
		}
		// Past the limit, document fails, and nothing more need be kept.
		if len(s.extras) < maxValues {
			s.extras = append(s.extras, span{int32(s.at), int32(end)})
		}
		s.at = end
	}
}

func (s *scanner) value(key span, depth int) (err error) {
	if err := s.checkCount(); err != nil {
		return err
	}
	index := len(s.nodes)
	if !s.strict {
		s.nodes = append(s.nodes, node{span: span{start: int32(s.at)}, key: key})
	}
	switch s.peek() {
	case '{':
		err = s.container('}', depth)
	case '[':
		err = s.container(']', depth)
	case '"':
		err = s.quoted()
	default:
		word := s.word()
		if word != "true" && word != "false" && word != "null" && !isNumber(word) {
			return s.notAValue(word)
		}
		s.at += len(word)
	}
	if !s.strict {
		s.nodes[index].end, s.nodes[index].next = int32(s.at), int32(len(s.nodes))
	}
	return err
}

func (s *scanner) container(closer byte, depth int) error {
	if depth > MaxDepth {
		return s.fault(s.at, fmt.Sprintf("it is nested more than %d levels deep", MaxDepth))
	}
	s.at++
	s.skip()
	for s.peek() != closer {
		key := span{int32(s.at), int32(s.at)}
		if closer == '}' {
			if err := s.key(&key); err != nil {
				return err
			}
		}
		index := len(s.nodes)
		if err := s.value(key, depth+1); err != nil {
			return err
		}
		s.skip()
		if s.peek() == closer {
			break
		}
		if s.peek() != ',' {
			return s.unexpected("a comma or " + string(closer))
		}
		if err := s.comma(index, closer); err != nil {
			return err
		}
	}
	s.at++
	return nil
}

func (s *scanner) key(key *span) error {
	if s.peek() != '"' {
		return s.unexpected("a key in double quotes")
	}
	if err := s.quoted(); err != nil {
		return err
	}
	key.end = int32(s.at)
	s.skip()
	if s.peek() != ':' {
		return s.unexpected("a colon after the key")
	}
	s.at++
	s.skip()
	return nil
}

func (s *scanner) comma(after int, closer byte) error {
	at, extras := int32(s.at), len(s.extras)
	s.at++
	s.skip()
	trailing := s.peek() == closer
	if s.strict {
		if trailing {
			return s.unexpected("a value after the comma")
		}
		return nil
	}
	s.nodes[after].comma = at
	if trailing {
		s.extras = slices.Insert(s.extras, extras, span{at, at + 1})
	}
	return nil
}

func (s *scanner) quoted() error {
	text := s.text
	for at := s.at + 1; at < len(text); at++ {
		switch c := text[at]; {
		case c > '\\' || c > '"' && c < '\\':
		case c == '"':
			s.at = at + 1
			return nil
		case c == '\\' && at+1 < len(text):
			at++
			if !isEscape(text[at:]) {
				return s.fault(at, `a backslash in a string starts no valid escape; write \\ for a backslash`)
			}
		case c == '\n' || c == '\r':
			return s.fault(at, `a string has a raw newline or no closing quote; write \n for a line break`)
		case c < ' ':
			return s.fault(at, fmt.Sprintf(`a string has a raw tab or control character; write \u%04x`, c))
		}
	}
	return s.truncated()
}

func isEscape(rest string) bool {
	if rest[0] == 'u' {
		return len(rest) >= 5 && strings.Trim(rest[1:5], "0123456789abcdefABCDEF") == ""
	}
	return strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0
}

// word returns the text up to the next space or punctuation.
func (s *scanner) word() string {
	for end := s.at; end < len(s.text); end++ {
		switch s.text[end] {
		case ' ', '\t', '\r', '\n', ',', ':', ']', '}', '/', '"':
			return s.text[s.at:end]
		}
	}
	return s.text[s.at:]
}

// isNumber looks at the first byte itself, since gjson would follow a "[" as deep as it goes.
func isNumber(word string) bool {
	return strings.IndexAny(word, "-0123456789") == 0 && gjson.Valid(word)
}
