package main

import (
	"strings"

	"ralph-loop/internal/engine"
)

const tellHelp = `Gives the agent your words with its next pass. They stay with the task from then on, for every
pass and for the reviewer. The pass under way is not interrupted, and a stopped loop keeps them
for its resume. It is refused in an agent's shell.

Examples:
  ralph-loop tell "Use Postgres"
  ralph-loop tell --loop ralph/checkout "Leave the tax rules alone"`

func tell(argv []string) error {
	words, err := parseFlags(argv, len(argv), nil)
	if err != nil {
		return err
	}
	message := strings.Join(words, " ")
	if strings.TrimSpace(message) == "" {
		return misuse("tell needs something to say", `Put it in quotes: ralph-loop tell "Use Postgres"`)
	}
	notice, err := engine.Tell(caller(), message)
	if err != nil {
		return err
	}
	return say(notice)
}
