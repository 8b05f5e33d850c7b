package state

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// OfficialName is the state file of Claude Code's own ralph-loop plugin.
const OfficialName = ".claude/ralph-loop.local.md"

// Official reads the official plugin's loop, as a paused one of ours. It returns nil if there is no file.
func (s *Store) Official(now time.Time) (*loop.State, error) {
	path := filepath.Join(s.Root, OfficialName)
	content, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var state loop.State
	if err == nil {
		state, err = parseOfficial(content, now)
	}
	if err != nil {
		cause := fmt.Errorf("cannot read %s: %w", path, disk.Cause(err))
		return nil, text.Hint(cause, "Fix the file, or start the loop anew")
	}
	return &state, nil
}

// frontMatterLines is how far the front matter may reach. The task after it can have any number.
const frontMatterLines = 100_000

type field struct {
	key    string
	line   int
	text   string
	quoted bool
}

func (f field) fault(problem string) error {
	if isVariable(f.text) {
		problem = "an unexpanded variable"
	}
	return lineError(f.line, "%s is %.40q, which is %s", f.key, f.text, problem)
}

// parseOfficial reads front matter that a shell script wrote. It only looks like YAML: nothing in it is escaped.
func parseOfficial(content string, now time.Time) (loop.State, error) {
	fields, body, err := frontMatter(content)
	if err != nil {
		return loop.State{}, err
	}
	number := func(key string, absent int) int {
		f, present := fields[joined(key)]
		if !present {
			return absent
		}
		n, convErr := strconv.Atoi(f.text)
		if err == nil && (convErr != nil || n < 0 || n > maxCount) {
			err = f.fault("not a number of passes")
		}
		return n
	}
	terms := loop.Terms{Task: strings.TrimSpace(body)}
	if original := fields[joined("original_prompt")].text; original != "" {
		terms.Task = original
	}
	if promise := fields[joined("completion_promise")]; isVariable(promise.text) {
		err = promise.fault("no promise")
	} else if promise.quoted || !strings.EqualFold(promise.text, "null") && promise.text != "~" {
		terms.Promise = loop.BarePromise(promise.text)
		terms.PromiseOnly = terms.Promise != ""
	}
	limit := number("max_iterations", loop.DefaultLimit)
	state := loop.New(terms, loop.Limit{Max: limit, First: limit, Hard: limit > 0}, now)
	// Their count is the pass under way, and ours the passes finished.
	state.Pass = max(number("iteration", 1)-1, 0)
	state.Pinned = true
	state.Stop(loop.Paused, loop.Untrusted, "it was imported from "+OfficialName, now)
	if err == nil && terms.Task == "" {
		err = lineError(strings.Count(content, "\n")+1, "there is no task after the front matter")
	}
	return state, err
}

func frontMatter(content string) (fields map[string]field, body string, err error) {
	fields = map[string]field{}
	lines := strings.SplitN(content, "\n", frontMatterLines)
	at := 0
	for at < len(lines)-1 && strings.TrimSpace(lines[at]) == "" {
		at++
	}
	if strings.TrimSpace(lines[at]) != "---" {
		return nil, "", lineError(at+1, "the file does not begin with ---")
	}
	for at++; at < len(lines); at++ {
		if strings.TrimRight(lines[at], " \t") == "---" {
			return fields, strings.Join(lines[at+1:], "\n"), nil
		}
		key, value, isField := strings.Cut(lines[at], ":")
		key = strings.Trim(key, " \t\"'")
		if !isField || strings.HasPrefix(key, "#") {
			continue
		}
		f := field{key: key, line: at + 1, text: withoutComment(strings.TrimSpace(value))}
		switch size := len(f.text); {
		case isQuoted(f.text):
			f.text, f.quoted = f.text[1:size-1], true
		case size > 0 && strings.Trim(f.text, "|>+-") == "" && strings.ContainsAny(f.text[:1], "|>"):
			var taken int
			f.text, taken = indentedBlock(lines[at+1:])
			at += taken
		}
		name := strings.ToLower(joined(key))
		if earlier, repeated := fields[name]; repeated && earlier.text != f.text {
			return nil, "", lineError(f.line, "%.40s disagrees with line %d", key, earlier.line)
		}
		fields[name] = f
	}
	return nil, "", lineError(len(lines), "the front matter has no closing ---")
}

func isQuoted(text string) bool {
	return len(text) >= 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`)
}

// withoutComment cuts a value at the first # that follows a space and is outside its quotes.
func withoutComment(value string) string {
	for at := range len(value) {
		if value[at] != '#' || at > 0 && value[at-1] != ' ' && value[at-1] != '\t' {
			continue
		}
		if before := strings.TrimSpace(value[:at]); isQuoted(before) || !strings.ContainsAny(value[:1], `"'`) {
			return before
		}
	}
	return value
}

func indentedBlock(lines []string) (text string, taken int) {
	var block []string
	indent := ""
	for _, line := range lines {
		content := strings.TrimLeft(line, " \t")
		if content != "" && content == line {
			break
		}
		if indent == "" && content != "" {
			indent = line[:len(line)-len(content)]
		}
		block = append(block, strings.TrimPrefix(line, indent))
	}
	return strings.TrimSpace(strings.Join(block, "\n")), len(block)
}
