// Package shell reads a shell line without running it. It follows no variable, alias or script file.
package shell

import "strings"

// maxDepth bounds the nesting of substitutions, wrappers and shells.
const maxDepth = 40

// command is one simple command: its words without quotes, and the text known to be on its standard input.
type command struct {
	words []string
	input string
	// piped is the command whose output this one reads.
	piped *command
	// after is the operator that comes before it, if that is "||" or ";".
	after string
	// depth is above that of the text for a command in a substitution.
	depth int
	// detachedBy is the operator by which sh leaves it in the background: "&", or "&>", which only bash knows.
	detachedBy string
}

type heredoc struct {
	owner     *command
	delimiter string
	quoted    bool
}

// scanner finds the simple commands in shell text. It accepts anything, and expands nothing.
type scanner struct {
	rest     string
	depth    int
	commands []*command
	heredocs []heredoc
}

func scan(text string, depth int) []*command {
	s := scanner{rest: text, depth: depth}
	s.list(false)
	return s.commands
}

func (s *scanner) take(prefix string) bool {
	rest, found := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return found
}

// until consumes the text before end, and end itself.
func (s *scanner) until(end string) string {
	text, rest, _ := strings.Cut(s.rest, end)
	s.rest = rest
	return text
}

// list reads commands to the end of the text or, if nested, to the closing parenthesis.
func (s *scanner) list(nested bool) {
	current, open := &command{}, 0
	end := func() {
		if len(current.words) > 0 {
			current.depth = s.depth
			s.commands = append(s.commands, current)
			current = &command{}
		}
	}
	defer end()
	for s.rest != "" {
		switch {
		case s.take(" "), s.take("\t"), s.take("\r"), s.take("\\\n"):
		case s.take("#"):
			s.until("\n")
			fallthrough
		case s.take("\n"):
			end()
			s.heredocBodies()
		case s.take("<("), s.take(">("):
			s.substitution()
		case s.redirection(current):
		case s.take("||"):
			end()
			current.after = "||"
		case s.take(";"):
			end()
			current.after = ";"
		case s.take("&&"):
			end()
		case s.take("&"):
			current.detachedBy = "&"
			end()
		case s.take("|"):
			source := current
			end()
			current.piped = source
		case s.take("(("):
			if !s.arithmetic() {
				open += 2
			}
		case s.take("("):
			end()
			open++
		case s.take(")"):
			if open == 0 && nested {
				return
			}
			end()
			open = max(0, open-1)
		default:
			current.words = append(current.words, s.word())
		}
	}
}

// arithmetic skips what follows "((" if it is a sum, in which << starts no heredoc.
func (s *scanner) arithmetic() bool {
	end := strings.IndexAny(s.rest, "()`")
	if end < 0 || !strings.HasPrefix(s.rest[end:], "))") {
		return false
	}
	s.rest = s.rest[end+2:]
	return true
}

func (s *scanner) substitution() {
	if s.depth < maxDepth {
		s.depth++
		s.list(true)
		s.depth--
	}
}

// redirection consumes an operator such as 2>&1 with its target, if one is next.
func (s *scanner) redirection(c *command) bool {
	rest := strings.TrimPrefix(strings.TrimLeft(s.rest, "0123456789"), "&")
	if rest == "" || (rest[0] != '<' && rest[0] != '>') {
		return false
	}
	if s.rest[0] == '&' {
		c.detachedBy = "&>"
	}
	s.rest = rest
	operand := func() string {
		s.rest = strings.TrimLeft(s.rest, " \t")
		return s.word()
	}
	switch {
	case s.take("<<<"):
		c.input = operand()
	case s.take("<<-"), s.take("<<"):
		before := s.rest
		delimiter := operand()
		quoted := strings.ContainsAny(before[:len(before)-len(s.rest)], `'"\`)
		s.heredocs = append(s.heredocs, heredoc{c, delimiter, quoted})
	default:
		s.rest = strings.TrimLeft(s.rest, "<>&|")
		operand()
	}
	return true
}

func (s *scanner) heredocBodies() {
	waiting := s.heredocs
	s.heredocs = nil
	for _, h := range waiting {
		start, length := s.rest, 0
		for s.rest != "" && strings.Trim(s.until("\n"), "\t\r") != h.delimiter {
			length = len(start) - len(s.rest)
		}
		h.owner.input = start[:length]
		if !h.quoted && s.depth < maxDepth {
			body := scanner{rest: h.owner.input, depth: s.depth + 1}
			for body.rest != "" {
				body.doubleQuoted(&strings.Builder{})
			}
			s.commands = append(s.commands, body.commands...)
		}
	}
}

func (s *scanner) word() string {
	var word strings.Builder
	for s.rest != "" && strings.IndexByte(" \t\r\n;&|()<>", s.rest[0]) < 0 {
		switch {
		case s.take("'"):
			word.WriteString(s.until("'"))
		case s.take("$'"):
			s.dollarQuoted(&word)
		case s.take(`"`):
			s.doubleQuoted(&word)
		case s.take("=("): // an array holds words, not a command
			word.WriteString("=")
			s.array()
		case s.take("\\\n"), s.expansion(&word):
		default:
			s.take(`\`)
			s.copyByte(&word)
		}
	}
	return word.String()
}

func (s *scanner) array() {
	if s.depth >= maxDepth {
		return
	}
	s.depth++
	for s.rest != "" && !s.take(")") {
		s.rest = strings.TrimLeft(s.rest, " \t\r\n;&|(<>")
		s.word()
	}
	s.depth--
}

func (s *scanner) copyByte(word *strings.Builder) {
	if s.rest != "" {
		word.WriteByte(s.rest[0])
		s.rest = s.rest[1:]
	}
}

func (s *scanner) dollarQuoted(word *strings.Builder) {
	for s.rest != "" && !s.take("'") {
		if s.take(`\n`) {
			word.WriteByte('\n')
			continue
		}
		s.take(`\`)
		s.copyByte(word)
	}
}

func (s *scanner) doubleQuoted(word *strings.Builder) {
	for s.rest != "" && !s.take(`"`) {
		if s.take("\\\n") || s.expansion(word) {
			continue
		}
		if len(s.rest) > 1 && strings.IndexByte("$`\"\\", s.rest[1]) >= 0 {
			s.take(`\`)
		}
		s.copyByte(word)
	}
}

// expansion consumes a substitution, whose commands run too. Its unknown result stands as "$".
func (s *scanner) expansion(word *strings.Builder) bool {
	switch {
	case s.take("$(("):
		if !s.arithmetic() {
			s.substitution()
			s.substitution()
		}
	case s.take("$("):
		s.substitution()
	case s.take("`"):
		if text := s.until("`"); s.depth < maxDepth {
			s.commands = append(s.commands, scan(text, s.depth+1)...)
		}
	default:
		return false
	}
	word.WriteByte('$')
	return true
}
