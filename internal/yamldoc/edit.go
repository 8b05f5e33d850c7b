package yamldoc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// Setting gives a key of a mapping a value of one plain word.
type Setting struct {
	Mapping   *Node
	Key, Word string
	// Remark is one line, to be put as a comment beside a value that is replaced.
	Remark string
}

// Edit returns the content that some nodes were parsed from, with settings made. Aliases can make a value
// impossible to set in place, so the caller checks the result with Made.
func Edit(content string, settings []Setting) string {
	type splice struct {
		from, to int
		with     string
	}
	lines := slices.Collect(text.Lines(content))
	// One line can hold a whole list, so its columns are counted once.
	columns := map[int][]int{}
	// offsetOf returns where a pair's key starts, and its line.
	offsetOf := func(pair *Node) (int, text.Line) {
		line := lines[min(pair.Line, len(lines))-1]
		starts := columns[line.Start]
		if starts == nil {
			for at := range line.Whole + " " {
				starts = append(starts, at)
			}
			columns[line.Start] = starts
		}
		return line.Start + starts[max(min(pair.Column, len(starts))-1, 0)], line
	}
	byKey := map[*Node]map[string]*Node{}
	lineEnd := cmp.Or(text.LineEnd(content[len(lines[0].Whole):]), "\n")
	var splices []splice
	for _, s := range settings {
		pairs := s.Mapping.Pairs
		if byKey[s.Mapping] == nil {
			byKey[s.Mapping] = map[string]*Node{}
			for _, pair := range slices.Backward(pairs) {
				byKey[s.Mapping][pair.Key] = pair
			}
		}
		if old := byKey[s.Mapping][s.Key]; old != nil {
			key, line := offsetOf(old)
			from, to, word := replacement(content[key:], old.Text, s.Word)
			splices = append(splices, splice{key + from, key + to, word})
			if end := line.Start + len(line.Whole); s.Remark != "" {
				splices = append(splices, splice{end, end, " # " + s.Remark})
			}
		} else if len(pairs) > 0 {
			first, line := offsetOf(pairs[0])
			before, pair := content[line.Start:first], s.Key+": "+s.Word
			if s.Mapping.flow {
				if strings.HasPrefix(content[first:], `"`) {
					// JSON stays JSON.
					pair = `"` + s.Key + `": ` + s.Word
				}
				splices = append(splices, splice{first, first, pair + ", "})
				continue
			}
			nextLine, end := lineEnd+strings.Repeat(" ", len(before)), line.Start+len(line.Whole)
			if valueIn(content[first:end], pairs[0].Text) >= 0 {
				splices = append(splices, splice{end, end, nextLine + pair})
			} else {
				splices = append(splices, splice{first, first, pair + nextLine})
			}
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	var out strings.Builder
	copied := 0
	for _, s := range splices {
		if s.from >= copied {
			out.WriteString(content[copied:s.from] + s.with)
			copied = s.to
		}
	}
	return out.String() + content[copied:]
}

// valueIn returns where a value is in some text that starts at its key, or -1 if it is not written on one line.
func valueIn(pair, value string) int {
	_, rest, _ := strings.Cut(pair, ":")
	for rest = strings.TrimLeft(rest, " \t\r\n"); strings.HasPrefix(rest, "#"); {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\r' && r != '\n' })
		rest = strings.TrimLeft(rest, " \t\r\n")
	}
	at := strings.Index(rest, value)
	if value == "" || at < 0 || strings.ContainsAny(rest[:at], "#\r\n") {
		return -1
	}
	return len(pair) - len(rest) + at
}

// replacement finds the old value in some text that starts at its key. Quotes and comments around it stay.
func replacement(pair, old, word string) (from, to int, with string) {
	if at := valueIn(pair, old); at >= 0 {
		return at, at + len(old), word
	}
	colon := strings.IndexByte(pair, ':') + 1
	value := strings.TrimLeft(pair[colon:], " \t")
	for _, nothing := range []string{"null", "~", `""`, "''"} {
		if strings.HasPrefix(value, nothing) {
			return colon, len(pair) - len(value) + len(nothing), " " + word
		}
	}
	return colon, colon, " " + word
}

// Made reports whether after is before with some settings made, and with no other value changed.
func Made(settings []Setting, before, after *Node) bool {
	words := map[*Node]map[string]string{}
	for _, s := range settings {
		if words[s.Mapping] == nil {
			words[s.Mapping] = map[string]string{}
		}
		words[s.Mapping][s.Key] = s.Word
	}
	var same func(a, b *Node) bool
	same = func(a, b *Node) bool {
		isSet := func(pair *Node) bool { _, set := words[a][pair.Key]; return set }
		made := map[string]string{}
		for _, pair := range b.Pairs {
			if isSet(pair) && (made[pair.Key] == "" || pair.Text != words[a][pair.Key]) {
				made[pair.Key] = pair.Text
			}
		}
		return a.Key == b.Key && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, same) &&
			maps.Equal(made, words[a]) &&
			slices.EqualFunc(slices.DeleteFunc(a.Members(), isSet), slices.DeleteFunc(b.Members(), isSet), same)
	}
	return before != nil && after != nil && same(before, after)
}
