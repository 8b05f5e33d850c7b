package config

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/text"
)

// ErrHelp is what Scan returns for --help or -h, unless the command has a help flag of its own.
var ErrHelp = errors.New("help is wanted")

// Scan sets the flags in argv, wherever they stand, and returns the other words and those after "--".
// The standard parser stops at the first word, and pflag imports net, which makes `go build` link libc.
func Scan(flags *flag.FlagSet, argv []string) (words, rest []string, err error) {
	for i := 0; i < len(argv); i++ {
		typed, value, hasValue := strings.Cut(argv[i], "=")
		switch {
		case argv[i] == "--":
			return words, argv[i+1:], nil
		case len(typed) < 2 || typed[0] != '-' || strings.ContainsFunc(typed, unicode.IsSpace):
			// A task such as "- fix the parser" is no flag.
			words = append(words, argv[i])
			continue
		case typed == "-h":
			typed = "--help"
		}
		name := strings.TrimPrefix(typed, "--")
		if len(typed) == 2 {
			name = typed[1:]
		}
		known := flags.Lookup(name)
		switch {
		case known == nil && name == "help":
			return nil, nil, ErrHelp
		case known == nil:
			return nil, nil, unknownFlag(typed, flags)
		case hasValue:
		case isSwitch(known):
			value = "true"
		case i+1 < len(argv):
			i++
			value = argv[i]
		default:
			return nil, nil, text.Error(typed+" needs a value", "Put it after the flag")
		}
		if err := flags.Set(name, value); err != nil {
			return nil, nil, fmt.Errorf("%s %.60q %w", typed, value, complain(known, value, err))
		}
	}
	return words, nil, nil
}

func isSwitch(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}

// complain puts the standard flag types' "parse error" in plain words.
func complain(f *flag.Flag, value string, err error) error {
	if ours, ok := errors.AsType[complaint](err); ok {
		return ours
	}
	if getter, ok := f.Value.(flag.Getter); ok {
		switch getter.Get().(type) {
		case int:
			return notWhole
		case bool:
			_, err = onOff(value)
			return err
		}
	}
	return fmt.Errorf("cannot be used: %w", err)
}

func unknownFlag(typed string, flags *flag.FlagSet) error {
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	near := text.Closest(typed, names)
	if meant := synonym(strings.TrimLeft(typed, "-")); slices.Contains(names, meant) {
		near = meant
	}
	typed = strings.Trim(fmt.Sprintf("%.60q", typed), `"`)
	if near != "" {
		return text.Error("unknown flag "+typed, "Did you mean --"+near+"?")
	}
	return text.Error("unknown flag "+typed, "Use --help to list the flags")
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
