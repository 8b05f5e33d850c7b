package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/criteria"
)

const probeHelp = `Asks gh about this branch's pull request, for the review criteria. It exits with 0 if the
criterion is met, 1 if not, 8 while CI is pending, and 75 if GitHub gave no answer.

Example:
  ralph-loop probe review-ci`

func probeCommand() *cli.Command {
	return &cli.Command{
		Name: "probe", Hidden: true,
		ArgsUsage: "NAME", Description: probeHelp,
		Action: withWords(1, probe),
	}
}

func probe(words []string) error {
	return exitStatus(criteria.Probe(strings.Join(words, ""), os.Stdout))
}
