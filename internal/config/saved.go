package config

import (
	"fmt"
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// Entry is one key of a settings file.
type Entry struct {
	Name string
	// Values are written as they would be after the flag. With none, the key switches the option off.
	Values []string
	File   string
	Line   int
	// Approved means that the user has seen this very content of the file.
	Approved bool
}

// Saved is what the settings files add to one request.
type Saved struct {
	// Entries are those that apply, lowest first. Beaten names those that a flag or the plan has replaced.
	Entries []Entry
	Beaten  []string
	// HostArgs has each host's arguments, by its name.
	HostArgs map[string]Entry
	// Origins has a line for each source of terms, and none if there are no settings.
	Origins []string
}

// Layer returns the entries as a layer of options.
func (s Saved) Layer() (layer Request) {
	// All of this was accepted when the files were read.
	for _, entry := range s.Entries {
		for _, value := range entry.Values {
			_ = layer.Set(entry.Name, value)
		}
	}
	_ = layer.Finish()
	return layer
}

// Approved returns the entries that the user has approved.
func (s Saved) Approved() Saved {
	return Saved{Entries: slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool { return !e.Approved })}
}

// Explain adds to an error where the flags that it names were saved, since the user did not type them.
func (s Saved) Explain(err error) error {
	if err == nil {
		return nil
	}
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(" \n,;:", r) })
	for _, entry := range s.Entries {
		if len(entry.Values) > 0 && slices.Contains(words, "--"+entry.Name) {
			err = text.Hint(err, fmt.Sprintf("%s is set in %s, line %d", entry.Name, entry.File, entry.Line))
		}
	}
	return err
}

// Values returns what this layer set, by name. An option that it switched off with an empty value has none.
func (r Request) Values() map[string][]string {
	values := map[string][]string{}
	for _, s := range r.settings {
		if s.ifNotSaved == nil {
			values[s.name] = append(values[s.name], s.text)
		} else if values[s.name] == nil {
			values[s.name] = nil
		}
	}
	return values
}
