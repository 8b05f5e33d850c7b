package doctor

import (
	"slices"
	"strconv"
	"strings"
)

// maxKeyParts bounds the work on a hostile file. The deepest key that we look up has four.
const maxKeyParts = 8

// toml holds the plain values of a TOML file by their full key. Arrays are skipped.
type toml map[string]string

func (t toml) get(key ...string) string { return t[strings.Join(key, "\x00")] }

// tomlScanner reads as much of TOML as it takes to look a setting up. It does not validate.
type tomlScanner struct {
	rest   string
	values toml
}

func parseTOML(text string) toml {
	s := tomlScanner{rest: text, values: toml{}}
	var table []string
	for s.skip(" \t\n"); s.rest != ""; s.skip(" \t\n") {
		if s.rest[0] == '[' {
			s.skip("[")
			table = s.key(nil)
		} else {
			s.pair(table)
		}
		_, s.rest, _ = strings.Cut(s.rest, "\n")
	}
	return s.values
}

// skip passes over these characters, and over comments where a line may end.
func (s *tomlScanner) skip(characters string) {
	for {
		s.rest = strings.TrimLeft(s.rest, characters)
		if !strings.Contains(characters, "\n") || !s.take("#") {
			return
		}
		_, s.rest, _ = strings.Cut(s.rest, "\n")
	}
}

func (s *tomlScanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *tomlScanner) key(table []string) []string {
	key := slices.Clone(table)
	for more := true; more && len(key) <= maxKeyParts; more = s.take(".") {
		s.skip(" \t")
		key = append(key, s.word(" \t\n.=]}"))
		s.skip(" \t")
	}
	return key
}

// pair reads key = value, and reports whether there was one.
func (s *tomlScanner) pair(table []string) bool {
	key := s.key(table)
	if len(key) > maxKeyParts || !s.take("=") {
		return false
	}
	s.skip(" \t")
	switch {
	case s.take("{"):
		for s.skip(" \t\n,"); !s.take("}") && s.pair(key); {
			s.skip(" \t\n,")
		}
	case s.take("["):
		s.skipArray()
	default:
		s.values[strings.Join(key, "\x00")] = s.word(" \t\n,}#")
	}
	return true
}

func (s *tomlScanner) skipArray() {
	for depth := 1; depth > 0 && s.rest != ""; {
		s.skip(" \t\n,={}.")
		switch {
		case s.take("["):
			depth++
		case s.take("]"):
			depth--
		default:
			s.word(" \t\n,={}.[]#")
		}
	}
}

// word reads a string in any of the four kinds of quotes, or else the text up to one of ends.
func (s *tomlScanner) word(ends string) string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if s.take(quote) {
			return s.quoted(quote)
		}
	}
	end := strings.IndexAny(s.rest, ends)
	if end < 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

func (s *tomlScanner) quoted(quote string) string {
	var text strings.Builder
	for s.rest != "" && !s.take(quote) {
		if quote[0] == '"' && s.rest[0] == '\\' {
			if r, _, rest, err := strconv.UnquoteChar(s.rest, '"'); err == nil {
				text.WriteRune(r)
				s.rest = rest
				continue
			}
		}
		text.WriteByte(s.rest[0])
		s.rest = s.rest[1:]
	}
	for len(quote) > 1 && s.take(quote[:1]) { // A long string may end in quotes of its own.
		text.WriteByte(quote[0])
	}
	return text.String()
}
