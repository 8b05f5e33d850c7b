package criteria

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/text"

	"ralph-loop/internal/loop"
)

// field is something that a file can set, under any of its spellings.
type field string

const (
	fieldPromise   field = "promise"
	fieldMethod    field = "method"
	fieldTime      field = "time per pass"
	fieldLevels    field = "levels"
	fieldCriteria  field = "criteria"
	fieldName      field = "name"
	fieldThreshold field = "threshold"
	fieldCommand   field = "command"
	fieldDetect    field = "detect"
	fieldPending   field = "pending exit"
)

func fieldFor(label string) field {
	switch strings.NewReplacer(" ", "", "_", "", "-", "", ":", "").Replace(strings.ToLower(plain(label))) {
	case "promise", "completionpromise":
		return fieldPromise
	case "method", "assessmentmethod", "assessment":
		return fieldMethod
	case "timeperpass", "passtime", "timeperiteration", "maxtimeperpass", "maxtimeperiteration":
		return fieldTime
	case "levels", "evidencelevels":
		return fieldLevels
	case "criteria", "successcriteria", "acceptancecriteria", "completioncriteria", "exitcriteria":
		return fieldCriteria
	case "name", "criterion":
		return fieldName
	case "threshold", "passeswhen", "passthreshold":
		return fieldThreshold
	case "command", "cmd", "checkcommand", "verifycommand":
		return fieldCommand
	case "detect":
		return fieldDetect
	case "pendingexit":
		return fieldPending
	}
	return ""
}

func (f field) ofCriterion() bool {
	return f == fieldThreshold || f == fieldCommand || f == fieldDetect || f == fieldPending
}

// item is a criterion as the file has it.
type item struct {
	loop.Criterion
	line   int
	detect string
	given  map[field]string
}

// document is a parsed criteria file. The set's list is filled once the items are resolved.
type document struct {
	set   loop.Criteria
	items []*item
	notes []string
	given map[field]string
}

func recordOnce(given map[field]string, f field, value string) error {
	if earlier, seen := given[f]; seen && earlier != value {
		return fmt.Errorf("the %s is given twice, as %q and %q: keep one", f, earlier, value)
	}
	given[f] = value
	return nil
}

func (d *document) setField(f field, value string) (err error) {
	if f == fieldMethod {
		d.set.Method = strings.TrimSpace(d.set.Method + "\n" + unquote(value))
		return nil
	}
	value = unquote(plain(strings.TrimPrefix(value, "> ")))
	switch f {
	case fieldPromise:
		value = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(value, "<promise>"), "</promise>"))
		d.set.Promise = value
		if value == "" || strings.Contains(value, "\n") {
			return errors.New("the promise must be one line of text, such as ALL CRITERIA PASS")
		}
	case fieldTime:
		d.set.PassTime, err = parseTime(value)
	case fieldLevels:
		d.set.Levels = nil
		isDivider := func(r rune) bool { return strings.ContainsRune(",<\n[]", r) }
		for level := range strings.FieldsFuncSeq(value, isDivider) {
			level, _ = itemText(level)
			level = unquote(plain(level))
			if strings.ContainsAny(level, ":>") {
				return errors.New("list only the levels' names, weakest first, with commas between them")
			} else if level != "" {
				d.set.Levels = append(d.set.Levels, level)
			}
		}
	}
	return errors.Join(err, recordOnce(d.given, f, value))
}

func parseTime(text string) (time.Duration, error) {
	short := strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m",
		"mins", "m", "min", "m", "seconds", "s", "second", "s").Replace(strings.ToLower(text))
	d, err := time.ParseDuration(short)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time: write it with a unit, as in 15m", text)
	}
	return d, nil
}

func (c *item) setField(f field, value string) error {
	switch f {
	case fieldThreshold:
		c.addProse(unquote(value))
	case fieldCommand:
		command, err := parseCommand(value)
		if err != nil {
			return err
		}
		c.Command, value = command, command
	case fieldDetect:
		c.detect = strings.ToLower(unquote(plain(value)))
		if !slices.Contains(strings.Split(detectable, ", "), c.detect) {
			return fmt.Errorf("%q cannot be detected: use one of %s, or give a Command", value, detectable)
		}
	case fieldPending:
		exit, err := strconv.Atoi(unquote(plain(value)))
		c.PendingExit = exit
		if err != nil || exit < 1 || exit > 255 {
			return fmt.Errorf("the pending exit status must be from 1 to 255, not %q", value)
		}
	}
	if c.Command != "" && c.detect != "" {
		return fmt.Errorf("%q has both Command and Detect: keep one", c.Name)
	}
	return recordOnce(c.given, f, value)
}

func (c *item) addProse(text string) { c.Threshold = strings.TrimSpace(c.Threshold + " " + text) }

// parseCommand returns nothing for the ways in which people write "no command".
func parseCommand(value string) (string, error) {
	if strings.HasPrefix(value, "`") {
		code, rest, closed := text.CutCodeSpan(value)
		if !closed || strings.Trim(strings.TrimSpace(rest), ".") != "" {
			return "", errors.New("put the whole command in one pair of backticks, with nothing after it")
		}
		return code, nil
	}
	switch strings.ToLower(strings.Trim(value, "()*_.")) {
	case "", "-", "–", "—", "none", "n/a", "null", "manual",
		"agent", "assessment", "agent assessment", "agent's assessment":
		return "", nil
	}
	// Quotes around a single word are the shell's, as in "$CHECK".
	if inner := unquote(value); strings.Contains(inner, " ") || inner == "" {
		return inner, nil
	}
	return value, nil
}
