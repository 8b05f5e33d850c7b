package criteria

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// peek skips blank lines, and returns the next line without reading it.
func (p *parser) peek() string {
	for ; p.at < len(p.lines); p.at++ {
		if p.lines[p.at] != "" {
			return p.lines[p.at]
		}
	}
	return ""
}

// while reads the lines that belong, and returns them without their common indentation.
func (p *parser) while(belongs func(line string) bool) string {
	var block []string
	margin := indent(p.peek())
	for ; p.at < len(p.lines) && belongs(p.lines[p.at]); p.at++ {
		line := p.lines[p.at]
		block = append(block, line[min(margin, indent(line)):])
	}
	return strings.TrimSpace(strings.Join(block, "\n"))
}

// startsSomething reports a heading or a field.
func startsSomething(line string) bool {
	level, _ := heading(line)
	item, _ := itemText(line)
	label, _, labelled := cutLabel(item)
	return level > 0 || (labelled && fieldFor(label) != "")
}

// paragraph reads a value that stands below its label: some lines, or a list.
func (p *parser) paragraph() string {
	isList := isBullet(p.peek())
	return p.while(func(line string) bool {
		return !startsSomething(line) && ((line == "" && isList) || (line != "" && isBullet(line) == isList))
	})
}

// section reads prose up to the next heading of this level, or to anything that would be lost in it.
func (p *parser) section(level int) string {
	var fence text.Fence
	return p.while(func(line string) bool {
		fenced := fence.Read(line) != text.Prose
		depth, title := heading(line)
		label, _, labelled := cutLabel(strings.TrimSpace(line))
		f := fieldFor(label)
		isField := labelled && f != "" && f != fieldName
		return fenced || (!isField && (depth == 0 || (depth > level && fieldFor(title) == "")))
	})
}

// fencedBlock reads a code block whose opening line has been read.
func (p *parser) fencedBlock() (string, error) {
	var fence text.Fence
	opened := p.at
	fence.Read(p.lines[opened-1])
	code := p.while(func(line string) bool { return fence.Read(line) == text.Code })
	if p.at == len(p.lines) {
		return "", text.ErrorAt(opened, "this code block is never closed with "+fence.Closer)
	}
	p.at++
	return code, nil
}

// continuedValue returns a field's value, which may stand on the lines below it.
func (p *parser) continuedValue(f field, value string, depth int) (string, error) {
	deeper := func(line string) bool { return line == "" || indent(line) > depth }
	switch {
	case value == "|" || value == "|-":
		return p.while(deeper), nil
	case value == ">" || value == ">-":
		return strings.Join(strings.Fields(p.while(deeper)), " "), nil
	case value != "":
		return value, nil
	case opensFence(p.peek()):
		p.at++
		return p.fencedBlock()
	case f == fieldCommand && !strings.HasPrefix(strings.TrimSpace(p.peek()), "`"):
		if next := p.peek(); next != "" && !startsSomething(next) && !isBullet(next) {
			return "", errors.New(`put the command on this line, or in a code block below it`)
		}
		return "", nil
	case f == fieldMethod:
		return p.section(labelLevel), nil
	}
	return p.paragraph(), nil
}

// readTable reads one criterion from each row. A column that we do not know adds to the threshold.
func (p *parser) readTable(header []string) error {
	columns := make([]field, len(header))
	for i, title := range header {
		columns[i] = fieldFor(title)
	}
	p.at++
	if p.listLevel == 0 && !slices.ContainsFunc(columns, field.ofCriterion) {
		return nil
	}
	name := slices.IndexFunc(columns, func(f field) bool { return f == fieldName || f == fieldCriteria })
	if name < 0 {
		return errors.New(`this table has no "Criterion" or "Name" column`)
	}
	for p.rowFollows() {
		p.at++
		if err := p.readRow(header, columns, name); err != nil {
			return text.ErrorAt(p.at, err.Error())
		}
	}
	p.current = nil
	return nil
}

// rowFollows is false at the header of another table.
func (p *parser) rowFollows() bool {
	line := p.peek()
	isHeader := p.at+1 < len(p.lines) && isTableRule(p.lines[p.at+1])
	return strings.Contains(line, "|") && !isBullet(line) && !startsSomething(line) && !isHeader
}

func (p *parser) readRow(header []string, columns []field, name int) error {
	row := cells(p.lines[p.at-1])
	if strings.Join(row, "") == "" {
		return nil
	}
	if len(row) > len(columns) || len(row) <= name {
		return fmt.Errorf(`this row has %d cells and the header has %d: write a pipe in a cell as \|`,
			len(row), len(columns))
	}
	if err := p.startItem(row[name], noBullet); err != nil {
		return err
	}
	for i, cell := range row {
		switch {
		case i == name || cell == "" || header[i] == "#":
		case columns[i].ofCriterion():
			if err := p.current.setField(columns[i], cell); err != nil {
				return err
			}
		case len(cell) > 2 && cell[0] == '`' && strings.Index(cell[1:], "`") == len(cell)-2:
			const advice = `name the column "Command" to have it run`
			return fmt.Errorf("the column %q holds code that may be a command: %s", plain(header[i]), advice)
		default:
			p.current.addProse("(" + plain(header[i]) + ": " + cell + ")")
		}
	}
	return nil
}
