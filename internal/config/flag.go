package config

import (
	"cmp"
	"slices"

	"ralph-loop/internal/text"
)

// Flag is a row of the table, as settings files and shell completion need it.
type Flag struct {
	Name, Help string
	// Value is the placeholder in help, and empty for a switch. Wants says in words what belongs there.
	Value, Wants string
	// TakesWords means that the value is text, and MayBeEmpty that "" is a value like any other.
	Repeats, TakesWords, MayBeEmpty bool
	OnResume, RunOnly               bool
}

// Flags lists the table.
func Flags() (flags []Flag) {
	for _, row := range allOptions() {
		flags = append(flags, Flag{Name: row.name, Help: row.help, Value: row.value, Wants: row.wants(),
			Repeats: row.repeats, TakesWords: row.takesWords(), MayBeEmpty: row.mayBeEmpty,
			OnResume: row.onResume, RunOnly: row.runOnly})
	}
	return flags
}

// Named returns the flag with a name.
func Named(name string) (Flag, bool) {
	flags := Flags()
	if i := slices.IndexFunc(flags, func(f Flag) bool { return f.Name == name }); i >= 0 {
		return flags[i], true
	}
	return Flag{}, false
}

// Meant returns the one of some names that a word was probably meant to be, or "".
func Meant(word string, names []string) string {
	return cmp.Or(synonym(word), text.Closest(word, names))
}
