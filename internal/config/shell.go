package config

import (
	"flag"
)

// Parse reads the arguments of start, resume, run or merge, and also returns the words that are no flags.
func Parse(use Use, argv []string) (Request, []string, error) {
	rows := loopOptions()
	if use >= ForRun {
		rows = allOptions()
	}
	var given []Given
	flags := &flag.FlagSet{}
	for _, row := range rows {
		define := flags.Func
		if row.value == "" {
			define = flags.BoolFunc
		}
		if row.name != "help" {
			define(row.name, "", func(value string) error {
				given = append(given, Given{row.name, value})
				return nil
			})
		}
	}
	words, rest, err := Scan(flags, argv)
	if err != nil {
		return Request{}, nil, err
	}
	request, err := Shell(use, given, words, rest)
	return request, words, err
}
