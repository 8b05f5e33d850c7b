package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/text"
)

// flagsFirst orders a command's arguments as flags, "--", the other words, and then any "--" with what follows it.
// On its own the library would stop reading flags at a task such as "- fix the parser", and lose the place of "--".
func flagsFirst(cmd *cli.Command, argv []string) ([]string, error) {
	var flags, words []string
	for i := 0; i < len(argv); i++ {
		typed, value, joined := strings.Cut(argv[i], "=")
		switch flag := flagNamed(cmd, typed); {
		case argv[i] == "--":
			return slices.Concat(flags, []string{"--"}, words, argv[i:]), nil
		case len(typed) < 2 || typed[0] != '-' || strings.ContainsFunc(typed, unicode.IsSpace):
			words = append(words, argv[i])
		case isHelp(typed):
			return []string{"--help"}, nil
		case flag == nil:
			return nil, unknownFlag(cmd, typed)
		case !takesValue(flag) && joined && value == "":
			// The library would read --yes=$UNSET as true.
			return nil, misuse(typed+"= is neither true nor false", "Give the flag alone, or "+typed+"=false")
		case !takesValue(flag) || joined:
			flags = append(flags, argv[i])
		case i+1 == len(argv):
			return nil, misuse(typed+" needs a value", "Put it after the flag")
		default:
			i++
			flags = append(flags, typed, argv[i])
		}
	}
	return slices.Concat(flags, []string{"--"}, words), nil
}

// arguments returns the words of a command line, and what follows its "--", which is nil without one.
func arguments(cmd *cli.Command) (words, rest []string) {
	words = cmd.Args().Slice()
	if at := slices.Index(words, "--"); at >= 0 {
		return words[:at:at], words[at+1:]
	}
	return words, nil
}

func isHelp(argument string) bool { return argument == "--help" || argument == "-h" }

func flagNamed(cmd *cli.Command, typed string) cli.Flag {
	for _, flag := range cmd.Flags {
		for _, name := range flag.Names() {
			if typed == "--"+name || typed == "-"+name && len(name) == 1 {
				return flag
			}
		}
	}
	return nil
}

func takesValue(flag cli.Flag) bool { return flag.(cli.DocGenerationFlag).TakesValue() }

func unknownFlag(cmd *cli.Command, typed string) error {
	names := []string{"help"}
	for _, flag := range cmd.Flags {
		names = append(names, flag.Names()...)
	}
	hint := "Use --help to list the flags"
	if meant := config.Meant(strings.TrimLeft(typed, "-"), names); meant != "" {
		hint = "Did you mean --" + meant + "?"
	}
	return misuse("unknown flag "+text.OneLine(typed, 60), hint)
}

// withWords is the action of a command that takes at most some words besides its flags.
func withWords(most int, run func(words []string) error) cli.ActionFunc {
	return func(_ context.Context, cmd *cli.Command) error {
		words := slices.Concat(arguments(cmd))
		if len(words) > most {
			cause := fmt.Sprintf("the argument %q is one too many", words[most])
			return misuse(cause, "Add --help to see what the command takes")
		}
		return run(words)
	}
}

func noWords(run func() error) cli.ActionFunc {
	return withWords(0, func([]string) error { return run() })
}

// withOptions gives a command the flags of the table of options, and an action that gets what they ask for.
func withOptions(use config.Use, run func(config.Request, []string) error, cmd *cli.Command) *cli.Command {
	var given []config.Given
	for _, row := range config.Flags(use) {
		// A validator sees each use of a flag, in the order typed.
		give := func(value string) error {
			given = append(given, config.Given{Name: row.Name, Value: value})
			return nil
		}
		var flag interface {
			cli.Flag
			SetStringer(cli.FlagStringFunc)
		} = &cli.StringFlag{Name: row.Name, Usage: row.Help, Category: row.Group, Hidden: row.Refused, Validator: give}
		if row.Value == "" {
			flag = &cli.BoolFlag{Name: row.Name, Usage: row.Help, Category: row.Group, Hidden: row.Refused,
				Validator: func(on bool) error { return give(fmt.Sprint(on)) }}
		}
		flag.SetStringer(func(cli.Flag) string { return row.Typed() + "\t" + row.Help })
		cmd.Flags = append(cmd.Flags, flag)
	}
	cmd.Action = func(_ context.Context, cmd *cli.Command) error {
		words, rest := arguments(cmd)
		request, err := config.Shell(use, given, words, rest)
		if err != nil {
			return usageError{err}
		}
		return run(request, words)
	}
	return cmd
}
