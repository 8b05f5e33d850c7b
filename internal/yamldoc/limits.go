package yamldoc

import (
	"github.com/goccy/go-yaml/token"

	"ralph-loop/internal/text"
)

// openKey is a key whose value has not ended yet.
type openKey struct {
	// brackets and indent tell which mapping it is in. Within brackets, the indent means nothing and is 0.
	brackets, indent int
	// path is its length with that of the keys above it, and number its place in its mapping.
	path, number int
}

// checkLimits enforces maxDepth, maxPath and maxKeys before the parser can spend anything.
func checkLimits(tokens token.Tokens) error {
	open := []openKey{{brackets: -1}}
	brackets, dashes, line, indent := 0, 0, 0, 0
	closeWhile := func(ended func(openKey) bool) {
		for ended(open[len(open)-1]) {
			open = open[:len(open)-1]
		}
	}
	var last string
	for _, t := range tokens {
		if t.Position.Line != line && t.Type != token.SequenceEntryType {
			line, indent = t.Position.Line, t.Position.Column
		}
		if dashes++; t.Type != token.SequenceEntryType && t.Type != token.MappingKeyType {
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return text.ErrorAtf(t.Position.Line, "it is nested more than %d levels deep", maxDepth)
		}
		switch t.Type {
		case token.CommentType:
			continue
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
			closeWhile(func(k openKey) bool { return k.brackets > brackets })
		case token.SequenceEntryType:
			closeWhile(func(k openKey) bool { return k.indent > t.Position.Column })
		case token.MappingValueType:
			key := openKey{brackets: brackets, number: 1}
			if brackets == 0 {
				key.indent = indent
			}
			closeWhile(func(k openKey) bool { return k.brackets == brackets && k.indent > key.indent })
			if before := open[len(open)-1]; before.brackets == brackets && before.indent == key.indent {
				key.number, open = before.number+1, open[:len(open)-1]
			}
			key.path = open[len(open)-1].path + len(last)
			open = append(open, key)
			if key.path > maxPath {
				return text.ErrorAtf(line, "a key, with those above it, is longer than %d KB; quote it if it is text",
					maxPath>>10)
			} else if key.number > maxKeys {
				return text.ErrorAtf(line, "a mapping has more than %d keys; make it a list", maxKeys)
			}
		}
		last = t.Value
	}
	return nil
}
