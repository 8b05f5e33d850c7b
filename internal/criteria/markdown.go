package criteria

import (
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

// lines returns the text's lines without HTML comments and escape codes, and with underlined headings in their # form.
func lines(content string) ([]string, error) {
	all := strings.Split(content, "\n")
	fenced, commentAt := false, 0
	frontMatter := strings.HasPrefix(strings.TrimSpace(content), "---")
	rules := 0
	for i, line := range all {
		if commentAt == 0 && isFence(line) {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		line = strings.ReplaceAll(text.Printable(line), "\u00a0", " ")
		if commentAt == 0 {
			if before, after, found := strings.Cut(line, "<!--"); found && strings.Count(before, "`")%2 == 0 {
				_, rest, closed := strings.Cut(after, "-->")
				if line = before + rest; !closed {
					commentAt = i + 1
				}
			}
		} else if _, rest, closed := strings.Cut(line, "-->"); closed {
			line, commentAt = rest, 0
		} else {
			line = ""
		}
		all[i] = strings.TrimRight(line, " \t")
		if rule := strings.TrimSpace(line); len(rule) >= 3 && strings.Trim(rule, rule[:1]) == "" && strings.ContainsAny(rule, "-=*_") {
			all[i] = ""
			if rules++; i > 0 && (!frontMatter || rules > 2) && isTitle(all[i-1]) && strings.ContainsAny(rule, "-=") {
				all[i-1] = strings.Repeat("#", 1+strings.Count(rule[:1], "-")) + " " + all[i-1]
			}
		}
	}
	if commentAt > 0 {
		return nil, &text.LineError{Line: commentAt, Cause: "this comment is never closed: end it with -->"}
	}
	return all, nil
}

func isTitle(line string) bool {
	return line != "" && !isBullet(line) && !strings.ContainsAny(line, "#:|`")
}

func isBullet(line string) bool {
	_, bulleted := cutBullet(line)
	return bulleted
}

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")) || strings.HasPrefix(line, "~~~")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// heading returns a heading's level and title, or level 0.
func heading(line string) (int, string) {
	line = strings.TrimSpace(line)
	title := strings.TrimLeft(line, "#")
	if title == line || !strings.HasPrefix(title, " ") && !strings.HasPrefix(title, "\t") {
		return 0, ""
	}
	level := len(line) - len(title)
	title, _ = cutBullet(strings.TrimSuffix(title, " "+line[:level]))
	return level, title
}

// cutBullet removes a list marker and a checkbox.
func cutBullet(line string) (text string, bulleted bool) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t")
	if end < 0 {
		return line, false
	}
	marker := strings.TrimLeft(line[:end], "0123456789")
	numbered := len(marker) < end
	if numbered && marker != "." && marker != ")" || !numbered && marker != "-" && marker != "*" && marker != "+" && marker != "•" {
		return line, false
	}
	text = strings.TrimSpace(line[end:])
	for _, box := range []string{"[ ]", "[x]", "[X]"} {
		text = strings.TrimPrefix(text, box)
	}
	return strings.TrimSpace(text), true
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

// codeSpan returns the content of the code span that text starts with, and what follows it.
func codeSpan(text string) (code, rest string, found bool) {
	inner := strings.TrimLeft(text, "`")
	if inner == text {
		return "", text, false
	}
	code, rest, found = strings.Cut(inner, text[:len(text)-len(inner)])
	return strings.TrimSpace(code), strings.TrimSpace(rest), found
}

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
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	var all []string
	start, inCode := 0, false
	for i := range len(row) + 1 {
		switch {
		case i == len(row) && start == i:
		case i == len(row), row[i] == '|' && !inCode && (i == 0 || row[i-1] != '\\'):
			all = append(all, strings.TrimSpace(strings.ReplaceAll(row[start:i], `\|`, "|")))
			start = i + 1
		case row[i] == '`' && (i == 0 || row[i-1] != '`'):
			inCode = !inCode
		}
	}
	return all
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}
