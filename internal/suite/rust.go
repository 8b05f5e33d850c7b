package suite

import (
	"slices"
	"strings"
)

// rustItem is a top-level item, with the attributes and comments before it.
type rustItem struct {
	text string
	// head is what names it, such as "mod tests".
	head   string
	isTest bool
}

// rustItems splits a source into items, which together are all of it.
func rustItems(source string) (items []rustItem) {
	start, depth := 0, 0
	// outline is the item's text outside braces, comments and strings.
	var outline strings.Builder
	for i := 0; i < len(source); i++ {
		if length := rustLiteral(source, i); length > 0 {
			i += length - 1
			continue
		}
		b := source[i]
		if b == '}' {
			depth--
		}
		if depth == 0 {
			outline.WriteByte(b)
		}
		if b == '{' {
			depth++
		}
		code := outline.String()
		if depth != 0 || b != '}' && b != ';' && b != ']' || strings.Count(code, "[") != strings.Count(code, "]") {
			continue
		}
		if b == ']' && !strings.HasPrefix(strings.TrimSpace(code), "#!") ||
			b == '}' && strings.HasPrefix(strings.TrimSpace(source[i+1:]), ";") {
			continue
		}
		items, start = append(items, newRustItem(source[start:i+1], code)), i+1
		outline.Reset()
	}
	return append(items, rustItem{text: source[start:]})
}

func newRustItem(text, outline string) rustItem {
	item := rustItem{text: text, isTest: containsAny(squeeze(outline), "#[cfg(test)] #[cfg(all(test, #[test] ::test]")}
	words := splitAt(outline, " \t\r\n(){};<]")
	if i := slices.IndexFunc(words, func(word string) bool { return word == "mod" || word == "fn" }); i >= 0 {
		item.head = strings.Join(words[i:min(i+2, len(words))], " ")
	}
	return item
}

// rustLiteral returns the length of the comment, string or character that starts at an offset, or zero.
func rustLiteral(source string, at int) int {
	rest := source[at:]
	upTo := func(from int, end string) int {
		if i := strings.Index(rest[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(rest)
	}
	switch {
	case strings.HasPrefix(rest, "//"):
		return upTo(2, "\n")
	case strings.HasPrefix(rest, "/*"):
		return upTo(2, "*/")
	case rest[0] == 'r' && strings.HasPrefix(strings.TrimLeft(rest[1:], "#"), `"`):
		quote := strings.IndexByte(rest, '"')
		return upTo(quote+1, `"`+rest[1:quote])
	case rest[0] == '"':
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
	case strings.HasPrefix(rest, `'\`) && len(rest) > 3:
		return upTo(3, "'")
	case rest[0] == '\'' && len(rest) > 2 && rest[2] == '\'':
		return 3
	}
	return 0
}

func inlineTests(source string) string {
	var tests strings.Builder
	for _, item := range rustItems(source) {
		if item.isTest {
			tests.WriteString(item.text + "\n")
		}
	}
	return tests.String()
}

// withOldTests returns a Rust source with the inline tests of its old version in place of its own.
func withOldTests(old, now string) string {
	olds := slices.DeleteFunc(rustItems(old), func(item rustItem) bool { return !item.isTest })
	var text strings.Builder
	for _, item := range rustItems(now) {
		i := slices.IndexFunc(olds, func(o rustItem) bool {
			// A module may have lost the attribute that made it a test.
			return o.text == item.text || o.head != "" && o.head == item.head && (item.isTest || o.head[0] == 'm')
		})
		if i >= 0 {
			text.WriteString(olds[i].text)
			olds = slices.Delete(olds, i, i+1)
		} else if !item.isTest {
			text.WriteString(item.text)
		}
	}
	for _, item := range olds {
		text.WriteString(endLine(item.text))
	}
	return text.String()
}
