package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/engine"
	"ralph-loop/internal/history"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/state"
)

const logHelp = `Lists each pass of this loop, or of an earlier one (see ralph-loop report --list).
With PASS, it shows that pass alone, with its whole prompt and reply.

Examples:
  ralph-loop log
  ralph-loop log 3
  ralph-loop log --json | jq .decision`

func logCommand() *cli.Command {
	var asJSON bool
	return &cli.Command{
		Name: "log", Usage: "list the passes",
		ArgsUsage: "[LOOP] [PASS] [flags]", Description: logHelp,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Destination: &asJSON, Usage: "the journal's records, one on each line"},
			loopFlag(),
		},
		Action: onLoop(2, func(c engine.Caller, words []string) error { return showLog(c, words, asJSON) }),
	}
}

func showLog(c engine.Caller, words []string, asJSON bool) error {
	// No loop's id is a number.
	var pass *int
	if last := len(words) - 1; last >= 0 {
		if number, err := strconv.Atoi(words[last]); err == nil {
			pass, words = &number, words[:last]
		}
	}
	if len(words) > 1 {
		return misuse(fmt.Sprintf("%q is not the number of a pass", words[1]), "Give the loop first, then the pass")
	}
	history, err := history.Read(c.Store(), strings.Join(words, ""))
	switch {
	case err != nil:
		return err
	case pass != nil:
		return showPass(history, history.Messages(*pass), asJSON)
	case !asJSON:
		return say(report.Log(history.Journal))
	}
	for _, record := range history.Journal {
		if err := printJSON(record); err != nil {
			return err
		}
	}
	return nil
}

func showPass(history *history.History, messages state.Messages, asJSON bool) error {
	at, err := history.Pass(messages.Pass)
	if err != nil {
		return err
	}
	if !asJSON {
		return say(report.Pass(history.Journal, at, messages.Prompt, messages.Reply))
	}
	record := history.Journal[at]
	record.Own = new(loop.OwnSpend(history.Journal, at))
	return printJSON(struct {
		loop.Record
		Prompt string `json:"prompt"`
		Reply  string `json:"reply"`
	}{record, messages.Prompt, messages.Reply})
}
