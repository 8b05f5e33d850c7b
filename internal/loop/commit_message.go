package loop

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Commit linters allow lines of longestLine. A title is cut to subjectSize, and a longer line is wrapped to that.
const subjectSize, longestLine = 72, 100

// CommitMessage is the agent's message for an item, if it wrote one, or else ours. Either has the item's id.
func (item Item) CommitMessage(agents string) string {
	if agents == "" {
		agents = conventional("feat", item.title())
	}
	return messageFor(agents, item.ID)
}

// RevertSubject is the message of the commit that undoes an item.
func (item Item) RevertSubject() string {
	return messageFor(conventional("revert", item.title()), item.ID)
}

func (item Item) title() string {
	if item.Title == "" || item.Title == item.ID {
		return "work on " + item.ID
	}
	return item.Title
}

// conventional makes a subject of a title, as Conventional Commits has them: with no capital first, and no full stop.
func conventional(kind, title string) string {
	title = strings.TrimRight(Clip(closingNothing(title), subjectSize), ". ")
	first, size := utf8.DecodeRuneInString(title)
	word, _, _ := strings.Cut(title[size:], " ")
	switch {
	case title == "":
		return kind + ": work"
	case unicode.ToLower(first) == first:
	case word != strings.ToLower(word):
		// It starts with a name, such as API.
		title = "work on " + title
	default:
		title = string(unicode.ToLower(first)) + title[size:]
	}
	return kind + ": " + title
}

// messageFor makes a text fit for a commit, and sees that it names what the commit is for.
func messageFor(text, id string) string {
	subject, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
	subject = closingNothing(subject)
	// A mere place in the list would read as the number of an issue.
	id = closingNothing(strings.ReplaceAll(" "+id, " #", " item "))
	switch {
	case id == "" || hasName(text, id):
	case len(subject+id)+len(" ()") <= longestLine:
		subject += " (" + id + ")"
	default:
		body = "For " + id + ".\n\n" + strings.TrimLeft(body, "\r\n")
	}
	lines := []string{subject, ""}
	for line := range strings.SplitSeq(strings.Trim(body, "\r\n"), "\n") {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		lines = append(lines, wrapped(indent+closingNothing(line))...)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// hasName reports whether a text has a name that is not just part of a longer one, as US-1 is of US-12.
func hasName(text, name string) bool {
	words := func(text string) string {
		isSign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		return " " + strings.Join(strings.FieldsFunc(text, isSign), " ") + " "
	}
	return strings.Contains(text, name) && strings.Contains(words(text), words(name))
}

func wrapped(line string) (lines []string) {
	for limit := longestLine; len(line) > limit; limit = subjectSize {
		at := strings.LastIndexByte(line[:subjectSize], ' ')
		if at <= 0 {
			if at = strings.IndexByte(line, ' '); at <= 0 {
				break
			}
		}
		lines, line = append(lines, line[:at]), line[at+1:]
	}
	return append(lines, line)
}

// closingNothing keeps a line from closing an issue or calling a person, once it is pushed.
func closingNothing(line string) string {
	words := strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, line))
	closes := func(word string) bool {
		return isAmong(" close closes closed fix fixes fixed resolve resolves resolved ",
			strings.ToLower(strings.Trim(word, `([:"'`)))
	}
	isIssue := func(word string) bool {
		return strings.Contains(word, "#") || strings.Contains(word, "/issues/") ||
			strings.HasPrefix(strings.ToLower(word), "gh-")
	}
	for i := 1; i < len(words); i++ {
		verb, rest, _ := strings.Cut(words[i], ":")
		switch {
		case closes(verb) && isIssue(rest):
			words[i] = verb + ": issue " + rest
		case closes(words[i-1]) && isIssue(words[i]):
			words[i] = "issue " + words[i]
		case strings.HasPrefix(strings.TrimLeft(words[i], `(["'`), "@"):
			words[i] = "`" + words[i] + "`"
		}
	}
	return strings.Join(words, " ")
}
