package main

import (
	"slices"
	"strings"

	"ralph-loop/internal/config"
	"ralph-loop/internal/hosts"
)

func completion(argv []string) error {
	words, err := parseFlags(argv, 1, nil)
	if err != nil {
		return err
	}
	listed := slices.DeleteFunc(commands(), func(c command) bool { return c.summary == "" })
	switch strings.Join(words, "") {
	case "bash":
		return say(bashCompletion(listed))
	case "zsh":
		return say(zshCompletion(listed))
	case "fish":
		return say(fishCompletion(listed))
	}
	return misuse("completion needs bash, zsh or fish", "`ralph-loop help completion` says where the script goes")
}

// flags lists a command's long flags: a loop's from the table of options, and the others' from its help.
func (c command) flags() (flags []config.Flag) {
	isRun := c.name == "run" || c.name == "merge"
	for _, flag := range config.Flags() {
		inSession := c.name == "start" || c.name == "resume" && flag.OnResume && flag.Name != "resume"
		if flag.Name == "help" || isRun && flag.Name != "session" || inSession && !flag.RunOnly {
			flags = append(flags, flag)
		}
	}
	add := func(words []string, help string) {
		name, isFlag := strings.CutPrefix(words[0], "--")
		if isFlag && name != "" && !slices.ContainsFunc(flags, func(f config.Flag) bool { return f.Name == name }) {
			flags = append(flags, config.Flag{Name: name, Value: strings.Join(words[1:], " "), Help: help})
		}
	}
	for line := range strings.Lines(withHosts(c.explanation())) {
		if flag, help, _ := strings.Cut(strings.TrimSpace(line), "  "); strings.HasPrefix(line, "  --") && !isRun {
			add(strings.Fields(flag), strings.TrimSpace(help))
		}
	}
	for part := range strings.FieldsFuncSeq(c.synopsis(), func(r rune) bool { return strings.ContainsRune("[|]", r) }) {
		if words := strings.Fields(part); len(words) > 0 {
			add(words, "")
		}
	}
	return flags
}

// words lists what may follow a command, if that is a fixed choice. Any other word completes as a file.
func (c command) words() (words []string) {
	switch c.name {
	case "completion":
		return []string{"bash", "zsh", "fish"}
	case "plan":
		return []string{"init", "check"}
	case "help":
		for _, other := range commands() {
			words = append(words, other.name)
		}
	}
	return words
}

// isList reports whether a flag takes several of its choices, with commas between.
func isList(flag config.Flag) bool { return strings.Contains(flag.Value, ",") }

// choices is words, for a flag's value.
func choices(flag config.Flag) []string {
	switch flag.Name {
	case "host", "review-with":
		return hosts.Names()
	case "branch":
		return []string{"auto"}
	}
	return nil
}
