package suite

import (
	"slices"
	"strings"

	"ralph-loop/internal/mutant"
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
	for i, b := range []byte(mutant.Masked(source, "rs")) {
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
