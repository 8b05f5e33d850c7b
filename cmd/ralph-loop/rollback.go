package main

import (
	"errors"
	"flag"
	"strings"

	"ralph-loop/internal/engine"
)

func rollback(argv []string) error {
	var items []string
	words, err := parseFlags(argv, 1, func(flags *flag.FlagSet) {
		flags.Func("item", "", func(id string) error {
			items = append(items, id)
			return nil
		})
	})
	undo, name := engine.Rollback, strings.Join(words, "")
	switch {
	case err != nil:
		return err
	case len(items) == 0:
	case len(items)+len(words) > 1:
		return misuse("rollback takes one pass or one --item", "Undo one at a time, the latest first")
	case items[0] == "":
		return misuse("--item needs an item's id", "`ralph-loop report` lists them")
	default:
		undo, name = engine.RollbackItem, items[0]
	}
	text, err := undo(caller(), name)
	if text != "" {
		// The files are restored even if the record of it failed.
		return errors.Join(say(text), err)
	}
	return err
}
