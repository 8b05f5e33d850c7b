package yamldoc

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// Setting gives a key of a mapping a value of one plain word.
type Setting struct {
	Mapping   *Node
	Key, Word string
}

// Edit returns the content that some nodes were parsed from, with settings made. Aliases can make a value
// impossible to set in place, so the caller reads the result again.
func Edit(content string, settings []Setting) string {
	type splice struct {
		from, to int
		with     string
	}
	lines := slices.Collect(text.Lines(content))
	// offsetOf returns where a pair's key starts, and its line.
	offsetOf := func(pair *Node) (int, text.Line) {
		line := lines[min(pair.Line, len(lines))-1]
		runes := []rune(line.Whole)
		return line.Start + len(string(runes[:max(min(pair.Column-1, len(runes)), 0)])), line
	}
	lineEnd := cmp.Or(text.LineEnd(content[len(lines[0].Whole):]), "\n")
	var splices []splice
	for _, s := range settings {
		pairs := s.Mapping.Pairs
		if i := slices.IndexFunc(pairs, func(pair *Node) bool { return pair.Key == s.Key }); i >= 0 {
			key, line := offsetOf(pairs[i])
			from, to, word := replacement(content[key:line.Start+len(line.Whole)], pairs[i].Text, s.Word)
			splices = append(splices, splice{key + from, key + to, word})
		} else if len(pairs) > 0 {
			first, line := offsetOf(pairs[0])
			before, pair := content[line.Start:first], s.Key+": "+s.Word
			nextLine, end := lineEnd+strings.Repeat(" ", len(before)), line.Start+len(line.Whole)
			switch {
			case strings.Contains(before, "{"):
				splices = append(splices, splice{first, first, pair + ", "})
			case pairs[0].Text != "" && strings.Contains(content[first:end], pairs[0].Text):
				splices = append(splices, splice{end, end, nextLine + pair})
			default:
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

// replacement finds the old value in a line that starts at its key. Quotes and comments around it stay.
func replacement(pair, old, word string) (from, to int, with string) {
	colon := strings.IndexByte(pair, ':') + 1
	if at := strings.Index(pair[colon:], old); old != "" && at >= 0 {
		return colon + at, colon + at + len(old), word
	}
	value := strings.TrimLeft(pair[colon:], " \t")
	for _, nothing := range []string{"null", "~", `""`, "''"} {
		if strings.HasPrefix(value, nothing) {
			return colon, len(pair) - len(value) + len(nothing), " " + word
		}
	}
	return colon, colon, " " + word
}
