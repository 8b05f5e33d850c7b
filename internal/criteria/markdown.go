package criteria

import (
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

// rule divides the text, or underlines a heading.
var rule = text.Pattern(`^(-{3,}|={3,}|\*{3,}|_{3,})$`)

// lines returns the text's lines without HTML comments and escape codes, and with underlined headings in their # form.
// Code stays as it is written, since it may be a command.
func lines(content string) ([]string, error) {
	all := strings.Split(text.WithLF(content), "\n")
	hasFrontMatter := strings.HasPrefix(strings.TrimSpace(content), "---")
	rules := 0
	var line text.MarkdownLine
	for line = range text.Markdown(strings.ReplaceAll(text.AsShown(content), "\u00a0", " "), text.InlineComments) {
		i := line.Number - 1
		switch {
		case line.Kind == text.Code:
		case line.Kind == text.Comment:
			all[i] = ""
		case line.Kind == text.Prose && rule().MatchString(line.Text):
			all[i] = ""
			rules++
			underlines := i > 0 && isTitle(all[i-1]) && (!hasFrontMatter || rules > 2)
			if underlines && line.Text[0] == '=' {
				all[i-1] = "# " + all[i-1]
			} else if underlines && line.Text[0] == '-' {
				all[i-1] = "## " + all[i-1]
			}
		default:
			all[i] = strings.TrimRight(line.Whole, " \t")
		}
	}
	if line.Closer == "-->" {
		return nil, text.ErrorAt(line.OpenedAt, "this comment is never closed: end it with -->")
	}
	return all, nil
}

func isTitle(line string) bool {
	return line != "" && !isBullet(line) && !strings.ContainsAny(line, "#:|`")
}

func isBullet(line string) bool {
	_, bulleted := itemText(line)
	return bulleted
}

func opensFence(line string) bool { return new(text.Fence).Read(line) == text.OpeningFence }

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// heading returns a heading's level and its title without a number, or level 0.
func heading(line string) (int, string) {
	level, title := text.Heading(line)
	if title == "" {
		return 0, ""
	}
	title, _ = itemText(title)
	return level, title
}

// itemText removes a list marker and a checkbox: only the loop can say whether a criterion is met.
func itemText(line string) (item string, bulleted bool) {
	item, bulleted = text.CutBullet(strings.TrimSpace(line))
	if mark, rest, found := text.CutBox(item); bulleted && found && isOneOf(mark, " ", "x", "X") {
		item = strings.TrimSpace(rest)
	}
	return item, bulleted
}

// cutLabel splits "Label: value", with or without emphasis around the label.
func cutLabel(text string) (label, value string, found bool) {
	label, value, found = strings.Cut(text, ":")
	for _, mark := range []string{"**", "__", "*"} {
		if strings.HasPrefix(label, mark) && !strings.HasSuffix(strings.TrimSpace(label), mark) {
			value = strings.TrimPrefix(value, mark)
			break
		}
	}
	return plain(label), strings.TrimSpace(value), found
}

func plain(text string) string { return strings.Trim(text, " \t*_`") }

// unquote removes one pair of quotes that enclose all of text.
func unquote(text string) string {
	if strings.HasPrefix(text, `"`) {
		if inner, err := strconv.Unquote(text); err == nil {
			return inner
		}
	}
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}} {
		inner, opened := strings.CutPrefix(text, pair[0])
		if inner, closed := strings.CutSuffix(inner, pair[1]); opened && closed && !strings.Contains(inner, pair[1]) {
			return inner
		}
	}
	return text
}

// cells splits a table row. A pipe in a code span, or after a backslash, is text.
func cells(row string) []string {
	var all []string
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	// The same row with its escaped pipes hidden, and every offset as it was.
	masked := strings.ReplaceAll(row, `\|`, "  ")
	for start := 0; start < len(row); {
		end := len(row)
		if length := text.IndexOutsideCode(masked[start:], "|"); length >= 0 {
			end = start + length
		}
		all = append(all, strings.TrimSpace(strings.ReplaceAll(row[start:end], `\|`, "|")))
		start = end + 1
	}
	return all
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}
