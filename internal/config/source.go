package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

// The origins that are no settings file.
const (
	fromFlags = "flags"
	fromPlan  = "the plan"
)

// Entry is one option as one source gives it.
type Entry struct {
	Name string
	// Values are written as they would be after the flag. With none, the entry switches a saved option off.
	Values []string
	// Origin is fromFlags, fromPlan or the name of a settings file. Only a file's entries have a Line.
	Origin string
	Line   int
	// Approved means that the user has seen this very content of that file.
	Approved bool

	// set stands in for the table where no flag could say it, as for the task or a plan's own list of work.
	set func(*Request)
	// empty is the error of a flag with an empty value, unless there was a saved option to switch off.
	empty error
}

// check returns an error for a value that the option cannot take.
func (e Entry) check() error {
	for _, value := range e.Values {
		if err := named(e.Name).set(&Request{}, value); err != nil && e.Line > 0 {
			return text.ErrorAt(e.Line, fmt.Sprintf("%s = %.60q %v", e.Name, value, err))
		} else if err != nil {
			return fmt.Errorf("--%s %.60q %w", e.Name, value, err)
		}
	}
	return nil
}

// Source is what typed text, a command line, a plan or a table of settings gives, or a merge of those.
type Source []Entry

// Over returns base with each entry set in turn. base is empty for a new loop, and else what the loop had.
func (s Source) Over(base Request) Request {
	for _, entry := range s {
		if entry.set != nil {
			entry.set(&base)
			continue
		}
		for _, value := range entry.Values {
			// It was checked when its source was read.
			_ = named(entry.Name).set(&base, value)
		}
	}
	if queue := base.Terms.Queue; s.on("prd") && queue.File == "" {
		queue.File = "prd.json"
	}
	return base
}

// Has reports whether any of the options is given, even if only to switch it off.
func (s Source) Has(names ...string) bool {
	return slices.ContainsFunc(s, func(e Entry) bool { return slices.Contains(names, e.Name) })
}

// on reports whether any of the options is given, and neither false nor empty.
func (s Source) on(names ...string) bool { return len(s.thoseOn(names...)) > 0 }

func (s Source) thoseOn(names ...string) (on []string) {
	for _, name := range names {
		value := strings.Join(s.values(name), "")
		if isTrue, _ := strconv.ParseBool(value); isTrue || named(name).value != "" && value != "" {
			on = append(on, name)
		}
	}
	return on
}

func (s Source) values(name string) []string {
	if i := slices.IndexFunc(s, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return s[i].Values
	}
	return nil
}

// entry returns the source's one entry for an option, which it adds if need be.
func (s *Source) entry(name, origin string) *Entry {
	if !s.Has(name) {
		*s = append(*s, Entry{Name: name, Origin: origin})
	}
	return &(*s)[slices.IndexFunc(*s, func(e Entry) bool { return e.Name == name })]
}

func (s Source) without(drop func(Entry) bool) Source {
	return slices.DeleteFunc(slices.Clone(s), drop)
}

// Approved returns what the entries that the user has approved ask for on their own.
func (s Source) Approved() Request {
	return s.without(func(e Entry) bool { return !e.Approved }).Over(Request{})
}

// Explain adds to an error where the flags that it names were saved, since the user did not type them.
func (s Source) Explain(err error) error {
	if err == nil {
		return nil
	}
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" \n,;:", r) })
	for _, entry := range s {
		if entry.Line > 0 && len(entry.Values) > 0 && slices.Contains(words, "--"+entry.Name) {
			err = text.Hint(err, fmt.Sprintf("%s is set in %s, line %d", entry.Name, entry.Origin, entry.Line))
		}
	}
	return err
}

// rivals returns an error if one source makes the same choice twice.
func (s Source) rivals() error {
	lists := s.thoseOn("queue", "step", "each")
	if s.on("prd") && !s.on("queue") {
		lists = append([]string{"prd"}, lists...)
	}
	switch agents := s.thoseOn("host", "agent-cmd", "acp"); {
	case len(agents) > 1:
		return text.Error("--"+agents[0]+" and --"+agents[1]+" each name an agent", "Keep one of them")
	case s.on("review-with") && s.on("review-cmd"):
		return text.Error("--review-with and --review-cmd each name a reviewer", "Keep one of them")
	case len(lists) > 1:
		return text.Error("--"+lists[0]+" and --"+lists[1]+" each give a list of work, and a loop has one list",
			"Keep one of them")
	}
	return nil
}
