package config

import (
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// What a command gives besides its flags.
const (
	theTask     = "the task"
	theAnswer   = "the answer"
	theHostArgs = "the host's arguments"
)

// Given is one use of a flag. A switch with no value has "true".
type Given struct{ Name, Value string }

// Shell reads a command line: its flags, its other words, and what follows "--", which is nil without one.
func Shell(use Use, given []Given, words, rest []string) (Request, error) {
	if use == ForResume {
		given = append([]Given{{"resume", "true"}}, given...)
	}
	if use == ForVerify {
		if len(words) > 1 || rest != nil {
			return Request{}, text.Error("verify takes one check", `Put it in quotes, such as "make test"`)
		}
		for _, check := range words {
			given, words = append(given, Given{"verify", check}), nil
		}
	}
	flags, err := readFlags(given)
	switch {
	case err != nil:
		return Request{}, err
	case use == ForStart && len(rest) > 0:
		return Request{}, text.Error(`start takes nothing after "--"`, "Put the task in quotes instead")
	case use == ForResume && len(rest) > 0:
		return Request{}, text.Error(`resume takes nothing after "--"`, "Leave that part out")
	case use >= ForRun && flags.Has("session"):
		return Request{}, text.Error("a run belongs to no session", "Leave --session out")
	case rest != nil:
		flags = append(flags, Entry{Name: theHostArgs, set: func(r *Request) { r.Run.Args = rest }})
	}
	if use == ForMerge {
		// Its words name bundles, and those have the task.
		flags, words = append(flags, Entry{Name: theTask}), nil
	}
	return newRequest(use, flags, strings.TrimSpace(strings.Join(words, " ")))
}

func readFlags(given []Given) (flags Source, err error) {
	for _, flag := range given {
		if err := flags.entry(flag.Name, fromFlags).add(flag.Value); err != nil {
			return nil, fmt.Errorf("--%s %.60q %w", flag.Name, flag.Value, err)
		}
	}
	for _, entry := range flags {
		if err := entry.check(); err != nil {
			return nil, err
		}
	}
	return flags, nil
}

// add takes one more value of a flag.
func (e *Entry) add(value string) error {
	row := named(e.Name)
	next, dashed := strings.CutPrefix(value, "--")
	next, _, _ = strings.Cut(next, "=")
	switch {
	case row.runOnly:
		// Scripts clear these with an empty value, and override them by giving them again. So only the last is read.
		e.Values, e.empty = []string{value}, nil
		if fault := e.check(); fault != nil && value == "" {
			e.Values, e.empty = nil, fault
		}
	case dashed && lookup(next) != nil:
		return complaint{"has another flag where its value belongs", "Give it " + row.wants()}
	case strings.TrimSpace(value) == "" && !row.mayBeEmpty:
		e.empty = fmt.Errorf("--%s %q %w", e.Name, value, complaint{"is empty", "Give it " + row.wants()})
	case strings.ContainsRune(value, 0):
		return complaint{"has a NUL character in it", "Type it again"}
	case row.repeats || e.Values == nil && e.empty == nil:
		e.Values = append(e.Values, value)
	case !slices.Contains(e.Values, value):
		earlier := strings.Join(e.Values, "")
		return complaint{fmt.Sprintf("disagrees with the earlier --%s %.60q", e.Name, earlier), "Give the flag once"}
	}
	return nil
}

// newRequest is what some flags and words ask for. It is whole also when they do not go together.
func newRequest(use Use, flags Source, words string) (Request, error) {
	switch {
	case words == "":
	case flags.on("resume"):
		// A loop keeps the task that it has.
		flags = append(flags, Entry{Name: theAnswer, set: func(r *Request) { r.Answer = words }})
	default:
		flags = append(flags, Entry{Name: theTask, set: func(r *Request) {
			// A plan's aims follow it.
			r.Terms.Task = strings.TrimSuffix(words+"\n\n"+r.Terms.Task, "\n\n")
		}})
	}
	r := flags.Over(Request{Flags: flags, Entries: flags, use: use})
	if r.Help {
		return r, nil
	}
	for _, entry := range flags {
		switch row := named(entry.Name); {
		case r.Status && !goesWithStatus(entry.Name):
			return r, text.Error("--status only shows the loop, and takes no task or other flag",
				"Give it alone, or put the task that mentions it in quotes")
		case r.Resume && entry.empty != nil:
			return r, entry.empty
		case r.Resume && !r.Status && row != nil && !row.onResume:
			return r, text.Error("--"+entry.Name+" cannot be given on resuming, where only limits and budgets change",
				"Leave it out, or start a new loop")
		}
	}
	return r, flags.rivals()
}

func goesWithStatus(name string) bool {
	row := named(name)
	return name == "status" || name == "session" || name == theHostArgs || row != nil && row.runOnly
}
