package main

import (
	"fmt"
	"strings"

	"ralph-loop/internal/text"
)

func bashCompletion(commands []command) string {
	var names []string
	var cases strings.Builder
	for _, c := range commands {
		var flags []string
		for _, flag := range c.flags() {
			flags = append(flags, "--"+flag.Name)
			if values := strings.Join(choices(flag), " "); isList(flag) {
				fmt.Fprintf(&cases, "    %s:--%s:*) words='%s' head=${word%%\"${word##*,}\"} ;;\n",
					c.name, flag.Name, values)
			} else if values != "" {
				fmt.Fprintf(&cases, "    %s:--%s:*) words='%s' ;;\n", c.name, flag.Name, values)
			}
		}
		fmt.Fprintf(&cases, "    %s:*:-*) words='%s' ;;\n", c.name, strings.Join(flags, " "))
		if words := c.words(); words != nil {
			fmt.Fprintf(&cases, "    %[1]s:%[1]s:*) words='%s' ;;\n", c.name, strings.Join(words, " "))
		}
		names = append(names, c.name)
	}
	return `_ralph_loop() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words= head=
  COMPREPLY=()
  # What follows -- is the host's.
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
  # Bash splits --flag=value into three words.
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
  [[ $word == = ]] && word=
  case ${COMP_WORDS[1]}:$before:$word in
` + cases.String() + `  esac
  ((COMP_CWORD == 1)) && words='` + strings.Join(names, " ") + `'
  COMPREPLY=($(compgen -P "$head" -W "$words" -- "${word#"$head"}"))
}
complete -o default -F _ralph_loop ralph-loop`
}

func zshCompletion(commands []command) string {
	var names, cases strings.Builder
	escaped := strings.NewReplacer("[", `\[`, "]", `\]`, ":", `\:`).Replace
	action := func(words []string) string {
		if words == nil {
			return "_files"
		}
		return "(" + strings.Join(words, " ") + ")"
	}
	for _, c := range commands {
		fmt.Fprintf(&names, "    %s\n", text.ShellWord(c.name+":"+c.summary))
		fmt.Fprintf(&cases, "    %s) _arguments -S \\\n", c.name)
		for _, flag := range c.flags() {
			spec := "--" + flag.Name + "[" + escaped(flag.Help) + "]"
			if flag.Value != "" {
				values := action(choices(flag))
				if isList(flag) {
					values = "_sequence compadd - " + strings.Join(choices(flag), " ")
				}
				spec = "--" + flag.Name + "=[" + escaped(flag.Help) + "]:" + escaped(flag.Value) + ":" + values
			}
			if flag.Repeats {
				spec = "*" + spec
			}
			fmt.Fprintf(&cases, "      %s \\\n", text.ShellWord(spec))
		}
		fmt.Fprintf(&cases, "      '1: :%s' '*: :_files' ;;\n", action(c.words()))
	}
	return `#compdef ralph-loop
_ralph-loop() {
  local -a names=(
` + names.String() + `  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
` + cases.String() + `  esac
}
# As a file in $fpath, this script is itself the function.
if [[ $funcstack[1] == _ralph-loop ]]; then _ralph-loop "$@"; else compdef _ralph-loop ralph-loop; fi`
}

func fishCompletion(commands []command) string {
	var script strings.Builder
	script.WriteString(`function __ralph_loop_in
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]; and not contains -- -- $words
end
`)
	complete := func(condition, rest string) {
		fmt.Fprintf(&script, "complete -c ralph-loop -n '%s' %s\n", condition, rest)
	}
	for _, c := range commands {
		within := "__ralph_loop_in " + c.name
		complete("__fish_use_subcommand", "-f -a "+c.name+" -d "+text.ShellWord(c.summary))
		if words := c.words(); words != nil {
			complete(within+"; and test (count (commandline -opc)) = 2", "-f -a '"+strings.Join(words, " ")+"'")
		}
		for _, flag := range c.flags() {
			rest := "-l " + flag.Name + " -d " + text.ShellWord(flag.Help)
			if values := choices(flag); isList(flag) {
				rest += ` -x -a '(__fish_complete_list , "string split : ` + strings.Join(values, ":") + `")'`
			} else if values != nil {
				rest += " -x -a '" + strings.Join(values, " ") + "'"
			} else if flag.Value != "" {
				rest += " -r"
			}
			complete(within, rest)
		}
	}
	return script.String()
}
