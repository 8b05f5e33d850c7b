package state

import (
	"cmp"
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

// field is a line of the front matter, with any block of text below it.
type field struct {
	key, text string
	line      int
	quoted    bool
}

func (f field) fault(problem string) error {
	if text.IsVariable(f.text) {
		problem = "an unexpanded variable"
	}
	return text.ErrorAtf(f.line, "%s is %.40q, which is %s", f.key, f.text, problem)
}

func parseOfficial(content string, now time.Time) (loop.State, error) {
	front, body, found := text.CutFrontMatter(content)
	if !found {
		return loop.State{}, text.ErrorAt(1, "the file does not begin with front matter, between two lines of ---")
	}
	fields, err := fieldsIn(front)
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
	terms := loop.Terms{Task: cmp.Or(fields[joined("original_prompt")].text, strings.TrimSpace(body))}
	if promise := fields[joined("completion_promise")]; text.IsVariable(promise.text) {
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
		err = text.ErrorAt(text.LineAt(content, len(content)), "there is no task after the front matter")
	}
	return state, err
}

// fieldLine captures a key and its value. A shell script wrote it, so it only looks like YAML: nothing is escaped.
var fieldLine = text.Pattern(`(?m)^[ \t"']*([\w-]+)[ \t"']*:(?:` +
	`[ \t]*[|>][+-]?[ \t]*\n((?:[ \t].*\n|\n)*)|` + // an indented block
	`(?:[ \t]*(".*?"|'.*?')|(.*?))(?:[ \t]+#.*|[ \t]*)$)`) // in quotes or bare, before any comment

func fieldsIn(front string) (map[string]field, error) {
	fields, line, counted := map[string]field{}, 1, 0
	for _, at := range fieldLine().FindAllStringIndex(front, mostFields) {
		line, counted = line+strings.Count(front[counted:at[0]], "\n"), at[0]
		match := fieldLine().FindStringSubmatch(front[at[0]:at[1]])
		block, inQuotes := strings.TrimLeft(match[2], "\n"), match[3]
		f := field{key: match[1], text: strings.TrimSpace(match[4]), line: line, quoted: inQuotes != ""}
		if f.quoted {
			f.text = inQuotes[1 : len(inQuotes)-1]
		} else if unindented := strings.TrimLeft(block, " \t"); block != "" {
			f.text = strings.TrimSpace(strings.ReplaceAll(block, "\n"+strings.TrimSuffix(block, unindented), "\n"))
		}
		name := strings.ToLower(joined(f.key))
		if earlier, repeated := fields[name]; repeated && earlier.text != f.text {
			return nil, text.ErrorAtf(line, "%.40s disagrees with line %d", f.key, earlier.line)
		}
		fields[name] = f
	}
	return fields, nil
}

// mostFields bounds the memory. The plugin writes six.
const mostFields = 100_000
