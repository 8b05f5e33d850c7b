package criteria

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"ralph-loop/internal/text"
)

const maxCriteria = 200

// parser reads a criteria file line by line.
type parser struct {
	document
	lines []string
	// at counts the lines read, so it is the number of the current one.
	at int
	// listLevel is the heading level of the criteria list while we are in it, and otherwise 0.
	listLevel int
	// title is a heading outside the list. It becomes a criterion if a threshold or command follows.
	title     string
	titleLine int
	current   *item
	// bulletIndent is that of the current criterion's bullet, or noBullet if a heading opened it.
	bulletIndent int
}

const (
	noBullet = -1
	// labelLevel ranks a "Criteria:" label below every heading.
	labelLevel = 7
)

// parse's errors are *text.LineError.
func parse(content string) (document, error) {
	all, err := lines(content)
	if err != nil {
		return document{}, err
	}
	p := parser{document: document{given: map[field]string{}}, lines: all}
	for p.at < len(all) {
		p.at++
		number := p.at
		if err := p.readLine(all[number-1]); err != nil {
			if !errors.As(err, new(*text.LineError)) {
				err = text.ErrorAt(number, err.Error())
			}
			return document{}, err
		}
	}
	p.leaveSection()
	if len(p.items) == 0 {
		return document{}, text.ErrorAt(1,
			`no criteria found: list them under a "## Criteria" heading, as "- name: threshold"`)
	}
	return p.document, nil
}

func (p *parser) readLine(line string) error {
	if level, title := heading(line); level > 0 {
		return p.readHeading(level, title)
	}
	item, bulleted := itemText(line)
	label, value, labelled := cutLabel(item)
	f := fieldFor(label)
	startsItem := bulleted && p.listLevel > 0 && (p.current == nil || indent(line) <= p.bulletIndent)
	switch {
	case item == "":
		return nil
	case opensFence(line):
		if p.current != nil || p.listLevel > 0 {
			return errors.New(`this code block would not be run: put a "Command:" line before it, or remove it`)
		}
		_, err := p.fencedBlock()
		return err
	case strings.Contains(line, "|") && p.at < len(p.lines) && isTableRule(p.lines[p.at]):
		return p.readTable(cells(line))
	case labelled && f == fieldName:
		if p.listLevel == 0 && !strings.EqualFold(label, "criterion") {
			return nil
		}
		return p.startItem(unquote(value), indent(line))
	case labelled && f != "" && (!startsItem || f.ofCriterion()):
		return p.readField(f, value, indent(line))
	case startsItem:
		return p.readBullet(item, indent(line))
	}
	fields := []string{"Promise", "Method", "Time per pass", "Levels", "Threshold", "Command", "Detect"}
	if near := text.Closest(label, fields); labelled && near != "" {
		return fmt.Errorf("%q is not a field: write %q, or reword the line", label, near)
	}
	return p.readProse(line, item)
}

func (p *parser) readProse(line, text string) error {
	switch {
	case p.listLevel > 0 && strings.HasPrefix(text, "|"):
		return errors.New("this table row has no header above it: add one, and a row of dashes")
	case p.current != nil && (p.bulletIndent == noBullet || indent(line) > p.bulletIndent):
		p.current.addProse(text)
	case p.listLevel > 0:
		p.notes = append(p.notes, fmt.Sprintf("Line %d is not a criterion, and is not used.", p.at))
	}
	return nil
}

func (p *parser) leaveSection() {
	if p.title != "" {
		note := fmt.Sprintf("The section %q (line %d) is not a criterion, and is not used.", p.title, p.titleLine)
		p.notes = append(p.notes, note)
	}
	p.title, p.current = "", nil
}

func (p *parser) readHeading(level int, title string) error {
	label, value, _ := cutLabel(title)
	f := fieldFor(label)
	if f.ofCriterion() && p.bulletIndent == noBullet && p.current != nil && level > p.listLevel+1 && level > 2 {
		return p.readField(f, value, 0)
	}
	inList := p.listLevel > 0 && level > p.listLevel
	p.leaveSection()
	if !inList {
		p.listLevel = 0
	}
	switch {
	case f == fieldCriteria:
		p.listLevel = level
	case f == fieldMethod:
		return p.setField(f, value+"\n"+p.section(level))
	case f == fieldPromise, f == fieldTime, f == fieldLevels:
		return p.readField(f, value, 0)
	case f == fieldName:
		return p.startItem(value, noBullet)
	case inList:
		return p.startItem(title, noBullet)
	case level > 1:
		p.title, p.titleLine = title, p.at
	case strings.HasSuffix(strings.ToLower(title), "criteria") && !p.hasListHeading():
		p.listLevel = level
	}
	return nil
}

func (p *parser) hasListHeading() bool {
	for _, line := range p.lines[p.at:] {
		if _, title := heading(line); fieldFor(title) == fieldCriteria {
			return true
		}
	}
	return false
}

func (p *parser) startItem(name string, bulletIndent int) error {
	name = strings.TrimSuffix(plain(name), ":")
	if name == "" {
		return errors.New("this criterion has no name")
	}
	if len(p.items) == maxCriteria {
		return fmt.Errorf("there are more than %d criteria: use a queue for a list this long", maxCriteria)
	}
	for _, other := range p.items {
		if strings.EqualFold(other.Name, name) {
			return fmt.Errorf("%q is already the name of the criterion on line %d: rename one", name, other.line)
		}
	}
	p.current, p.bulletIndent, p.title = &item{line: p.at, given: map[field]string{}}, bulletIndent, ""
	p.current.Name = name
	p.items = append(p.items, p.current)
	return nil
}

func (p *parser) readField(f field, value string, depth int) (err error) {
	if f == fieldCriteria {
		p.listLevel, p.current = cmp.Or(p.listLevel, labelLevel), nil
		if value != "" {
			return errors.New("put each criterion on a line of its own, below this one")
		}
		return nil
	}
	if value, err = p.continuedValue(f, value, depth); err != nil {
		return err
	}
	if !f.ofCriterion() && (f != fieldMethod || p.current == nil) {
		return p.setField(f, value)
	}
	if p.current == nil && p.title != "" {
		if err := p.startItem(p.title, noBullet); err != nil {
			return err
		}
	}
	switch {
	case p.current == nil:
		return fmt.Errorf("this %s belongs to no criterion: put it under a criterion's heading or bullet", f)
	case f == fieldMethod:
		p.current.addProse(value)
		return nil
	case f == fieldCommand && strings.HasSuffix(value, `\`):
		return errors.New(`put a command of several lines in a code block, below "Command:"`)
	}
	return p.current.setField(f, value)
}

// inlineCommand is "command:" in a bullet, with the punctuation that joins it to the text before.
var inlineCommand = text.Pattern(`(?i)[ ,;.—–|-]*(?:\([* ]*command:[* ]*(.+?)\)?\.?|[* ]*command:[* ]*(.+))$`)

// readBullet reads "name: threshold", perhaps followed by "command: `...`".
func (p *parser) readBullet(item string, depth int) error {
	command := ""
	if found := inlineCommand().FindStringSubmatch(item); found != nil {
		item, command = strings.TrimSuffix(item, found[0]), found[1]+found[2]
	}
	name, threshold := item, ""
	for _, separator := range []string{":** ", ": ", " — ", " – ", " - "} {
		if before, after, found := strings.Cut(item, separator); found && len(before) < len(name) {
			name, threshold = before, strings.TrimSpace(after)
		}
	}
	if _, rest, isCode := text.CutCodeSpan(threshold); isCode && rest == "" && command == "" {
		return fmt.Errorf(`is %s a command to run? If so, write "command:" before it; if not, remove the backticks`,
			threshold)
	}
	if err := p.startItem(name, depth); err != nil {
		return err
	}
	if label, value, _ := cutLabel(threshold); fieldFor(label) == fieldThreshold {
		threshold = value
	}
	p.current.addProse(threshold)
	if command == "" {
		return nil
	}
	return p.current.setField(fieldCommand, command)
}
