package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// Flag is a row of the table, as a command line shows it.
type Flag struct {
	Name, Help, Group string
	// Value is the placeholder in help, and empty for a switch.
	Value string
	// Refused means that the command knows the flag only to say why it does not take it.
	Refused bool
}

// Typed is the flag with its placeholder.
func (f Flag) Typed() string { return strings.TrimSpace("--" + f.Name + " " + f.Value) }

// Flags lists those of one kind of command. --help is left to the command.
func Flags(use Use) (flags []Flag) {
	group := ""
	for _, row := range allOptions() {
		flag := row.flag()
		group = cmp.Or(row.group, group)
		flag.Group = group
		flag.Refused = use == ForResume && (!row.onResume || row.name == "resume") ||
			use >= ForRun && row.name == "session"
		if use == ForVerify && group != whatIsVerified {
			continue
		}
		if row.name != "help" && (use >= ForRun || !row.runOnly) {
			flags = append(flags, flag)
		}
	}
	return flags
}

func (f *option) flag() Flag {
	flag := Flag{Name: f.name, Help: f.help, Value: f.value}
	if f.repeats {
		flag.Help += " (repeatable)"
	}
	return flag
}

// Usage lists the flags that most people need.
func Usage() string {
	usage := "Flags:"
	for _, row := range loopOptions() {
		if flag := row.flag(); row.common {
			usage += fmt.Sprintf("\n  %-25s  %s", flag.Typed(), flag.Help)
		}
	}
	return usage
}

// Meant returns the one of some names that a word was probably meant to be, or "".
func Meant(word string, names []string) string {
	if meant := synonym(word); slices.Contains(names, meant) {
		return meant
	}
	return text.Closest(word, names)
}

// synonym returns our name for a flag that people guess at, or "".
func synonym(name string) string {
	switch name {
	case "promise", "completion":
		return "completion-promise"
	case "max", "iterations", "max-passes", "max-loops", "max-iter", "max-iters":
		return "max-iterations"
	case "prompt-file", "task-file":
		return "file"
	}
	return ""
}
