package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/config"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
)

// withHosts fills in what a help text says about the hosts. The texts stay constants, so that they cost
// the hook nothing.
func withHosts(help string) string {
	var spellings, caps []string
	for _, spec := range hosts.All() {
		if traits := spec.Traits(); traits.Sigil != "/" {
			spellings = append(spellings, traits.Sigil+host.LoopCommand+" in "+traits.Title)
		}
	}
	for _, spec := range hosts.Capped() {
		caps = append(caps, fmt.Sprintf("%s's cap of %d", spec.Traits().Title, spec.BlockCap))
	}
	return strings.NewReplacer(
		"{host titles}", hosts.Titles(hosts.All()),
		"{host names}", hosts.Choices(),
		"{a host}", hosts.Names()[0],
		"{other spellings}", strings.Join(spellings, ", "),
		"{block caps}", strings.Join(caps, " or "),
	).Replace(help)
}

const overview = `ralph-loop keeps a coding agent at work until its task is really done.

  ralph-loop install                                       once, in a terminal
  /ralph-loop "Make the tests pass" --verify "npm test"    in the agent ({other spellings})
  /cancel-ralph                                            to end it

  ralph-loop init                                          once in a project
  ralph-loop run --prd --worktree --sandbox                at night
  ralph-loop tell "Use Postgres"                           from any terminal
  ralph-loop diff US-003                                   in the morning
  ralph-loop report --pr                                   the pull request's text`

const overviewLayout = `{{.Description}}
{{$shown := ""}}{{range .Commands}}{{if .Category}}{{if ne .Category $shown}}{{$shown = .Category}}
{{$shown}}:
{{end}}  {{printf "%-10s" .Name}} {{.Usage}}
{{end}}{{end}}
Also:{{range .VisibleCommands}}{{if not .Category}} {{.Name}}{{end}}{{end}}
"ralph-loop help COMMAND" has examples, and "ralph-loop help start" all the flags.
`

// The library's own layout would sort the groups of flags by name.
const commandLayout = `Usage: ralph-loop {{trim (print .Name " " .ArgsUsage)}}

{{.Description}}
{{$shown := ""}}{{range .VisibleFlags}}{{if ne .Name "help"}}{{$group := or .Category "Flags"}}
{{- if ne $group $shown}}{{$shown = $group}}
{{$shown}}:
{{end}}  {{.}}
{{end}}{{end}}`

func printHelp(out io.Writer, layout string, data any) {
	var help strings.Builder
	cli.DefaultPrintHelp(&help, layout, data)
	_, _ = io.WriteString(out, withHosts(help.String()))
}

func helpCommand() *cli.Command {
	return &cli.Command{
		Name: "help", Aliases: []string{"--help", "-h"}, Usage: "explain a command",
		ArgsUsage: "[COMMAND]", Description: "Explains a command.\n\nExample:\n  ralph-loop help start",
		Action: withWords(2, help),
	}
}

func help(words []string) error {
	if len(words) > 0 {
		return execute(words[0], "--help")
	}
	all := &cli.Command{Description: overview + "\n\n" + config.Usage(), Commands: commands()}
	printHelp(os.Stdout, overviewLayout, all)
	return nil
}
