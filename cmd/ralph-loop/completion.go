package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"ralph-loop/internal/hosts"
)

const completionHelp = `Prints a script that completes commands and flags. Load it from your shell's start-up file.

Examples:
  eval "$(ralph-loop completion bash)"     in ~/.bashrc
  eval "$(ralph-loop completion zsh)"      in ~/.zshrc, after compinit
  ralph-loop completion fish | source      in ~/.config/fish/config.fish`

// Each script hands back the words typed so far, after "--", and completes a file if it gets no answer.
// The library's own script for bash would eval those words.
const (
	bashScript = `_ralph_loop() {
  local IFS=$'\n'
  COMPREPLY=($(ralph-loop completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f1))
}
complete -o default -F _ralph_loop ralph-loop`

	zshScript = `#compdef ralph-loop
_ralph-loop() {
  local -a found=(${(f)"$(ralph-loop completion zsh -- "${(@)words[2,CURRENT-1]}" "$PREFIX")"})
  found=("${(@)found/$'\t'/:}")
  if (($#found)); then _describe choice found; else compset -P '--*='; _files; fi
}
# As a file in $fpath, this script is itself the function.
if [[ $funcstack[1] == _ralph-loop ]]; then _ralph-loop "$@"; else compdef _ralph-loop ralph-loop; fi`

	fishScript = `function __ralph_loop
    set -l word (commandline -ct)
    ralph-loop completion fish -- (commandline -opc)[2..-1] "$word"
end
complete -c ralph-loop -n '__ralph_loop | string length -q' -f -a '(__ralph_loop)'`
)

func completionCommand() *cli.Command {
	return &cli.Command{Name: "completion", Usage: "print a shell's completion script",
		ArgsUsage: "bash | zsh | fish", Description: completionHelp, Action: completion}
}

func completion(_ context.Context, cmd *cli.Command) error {
	words, typed := arguments(cmd)
	script := map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[strings.Join(words, " ")]
	switch {
	case script == "":
		return misuse("completion needs bash, zsh or fish", "`ralph-loop help completion` says where the script goes")
	case len(typed) == 0:
		return say(script)
	}
	before, word := typed[:len(typed)-1], typed[len(typed)-1]
	// Bash splits --flag=value into three words. The others want the flag back with the value.
	before, word = slices.DeleteFunc(before, func(w string) bool { return w == "=" }), strings.TrimPrefix(word, "=")
	head := ""
	if flag, value, joined := strings.Cut(word, "="); joined {
		before, word, head = append(before, flag), value, flag+"="
	}
	for _, choice := range choices(before, word) {
		if strings.HasPrefix(choice, word) {
			fmt.Println(head + choice)
		}
	}
	return nil
}

// choices lists what could stand in place of a word, each with its help after a tab if it has any.
func choices(before []string, word string) (found []string) {
	if len(before) == 0 || slices.Equal(before, []string{"help"}) {
		for _, cmd := range commands() {
			if !cmd.Hidden {
				found = append(found, cmd.Name+"\t"+cmd.Usage)
			}
		}
		return found
	}
	cmd, err := lookup(before[0])
	switch last := before[len(before)-1]; {
	case err != nil || slices.Contains(before, "--"):
		// What follows "--" is the host's.
	case flagNamed(cmd, last) != nil && takesValue(flagNamed(cmd, last)):
		return valuesOf(last, word)
	case strings.HasPrefix(word, "-"):
		for _, flag := range append(cmd.VisibleFlags(), cli.HelpFlag) {
			help := strings.ReplaceAll(flag.(cli.DocGenerationFlag).GetUsage(), "`", "")
			found = append(found, "--"+flag.Names()[0]+"\t"+withHosts(help))
		}
	case len(before) == 1 && last == "completion":
		return []string{"bash", "zsh", "fish"}
	case len(before) == 1 && last == "plan":
		return []string{"init", "check"}
	}
	return found
}

func valuesOf(flag, word string) (values []string) {
	switch flag {
	case "--host", "--review-with":
		// An order of hosts has commas.
		earlier := word[:strings.LastIndex(word, ",")+1]
		for _, name := range hosts.Names() {
			values = append(values, earlier+name)
		}
	case "--branch":
		values = []string{"auto"}
	}
	return values
}
