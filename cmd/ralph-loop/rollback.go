package main

import (
	"errors"
	"strings"

	"ralph-loop/internal/engine"
)

func rollback(argv []string) error {
	words, err := parseFlags(argv, 1, nil)
	if err != nil {
		return err
	}
	text, err := engine.Rollback(caller(), strings.Join(words, ""))
	if text != "" {
		// The files are restored even if the record of it failed.
		return errors.Join(say(text), err)
	}
	return err
}
