package shell

import (
	"slices"
	"strings"
)

// Words splits one command into its words, without their quotes. Any other text is split at its spaces.
func Words(text string) []string {
	if commands := scan(text, 0); len(commands) == 1 {
		return commands[0].words
	}
	return strings.Fields(text)
}

// Invocations lists the words of everything that shell text would run, both wrappers and what they wrap.
func Invocations(text string) [][]string { return invocations(text, 0) }

func invocations(text string, depth int) [][]string {
	var all [][]string
	for _, c := range scan(text, depth) {
		all = append(all, unwrap(c.words, c.knownInput(), depth)...)
	}
	return all
}

func (c *command) knownInput() string {
	if c.input != "" || c.piped == nil || len(c.piped.words) == 0 {
		return c.input
	}
	switch Program(c.piped.words[0]) {
	case "echo", "printf":
		return strings.ReplaceAll(strings.Join(AfterFlags(c.piped.words[1:], ""), " "), `\n`, "\n")
	case "cat":
		return c.piped.input
	}
	return ""
}

func unwrap(words []string, input string, depth int) [][]string {
	for len(words) > 0 && (isAssignment(words[0]) || Among(words[0], "if then elif else while until do ! {")) {
		words = words[1:]
	}
	if len(words) == 0 || depth >= maxDepth {
		return nil
	}
	all := [][]string{words}
	if script := scriptOf(words, input); script != "" {
		return append(all, invocations(script, depth+1)...)
	}
	return append(all, unwrap(wrapped(words), input, depth+1)...)
}

const shells = "sh bash zsh dash ksh ash fish"

// scriptOf returns the shell text that a command runs, if it is one that does.
func scriptOf(words []string, input string) string {
	name, args := Program(words[0]), words[1:]
	switch {
	case Among(name, shells):
		operands := AfterFlags(args, "-o -O -eo -euo -euxo --rcfile")
		flags := args[:len(args)-len(operands)]
		if len(operands) == 0 || HasFlag(flags, "-s") {
			return input
		} else if HasFlag(flags, "-c") {
			return operands[0]
		}
	case name == "eval":
		return strings.Join(args, " ")
	case name == "trap":
		return strings.Join(args[:min(1, len(args))], "")
	case name == "watch":
		return strings.Join(AfterFlags(args, "-n --interval"), " ")
	case name == "ssh":
		return strings.Join(skip(AfterFlags(args, "-i -p -o -l -F -J -L -R"), 1), " ") + "\n" + input
	case Among(name, "pwsh powershell cmd su npx env flock"):
		for i := 0; i < len(args) && (!Among(name, "npx env") || IsFlag(args[i])); i++ {
			if Among(strings.ToLower(args[i]), "-c -command --command /c --call") || args[i] == "-S" {
				return strings.Join(args[i+1:], " ")
			}
		}
	}
	return ""
}

// wrapped returns the command that a wrapper such as sudo runs, or nothing.
func wrapped(words []string) []string {
	name, args := Program(words[0]), words[1:]
	switch name {
	case "sudo", "doas":
		return AfterFlags(args, "-u -g -h -p -C -D -R -T -U --user --group --chdir")
	case "env":
		return AfterFlags(args, "-u -C --unset --chdir")
	case "command":
		if len(args) > 0 && !Among(args[0], "-v -V") {
			return AfterFlags(args, "")
		}
	case "time", "exec", "builtin", "nohup", "setsid", "nice", "ionice", "stdbuf",
		"caffeinate", "corepack", "cross-env", "dotenv", "busybox":
		return AfterFlags(args, "-f -o -a -n -c -e")
	case "timeout", "flock", "function":
		return skip(AfterFlags(args, "-s -k -w --signal --kill-after"), 1)
	case "xargs":
		return AfterFlags(args, "-I -n -P -L -d -E -s -a --max-args --max-procs")
	case "npx", "bunx", "pnpx", "uvx":
		return AfterFlags(args, "-p --package --from --with")
	case "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return Among(arg, "-exec -execdir") }); i >= 0 {
			return args[i+1:]
		}
	case "npm", "pnpm", "yarn", "bun", "bundle", "uv", "poetry", "pipx", "pipenv":
		args = AfterFlags(args, "-C --dir --prefix --cwd --filter -F")
		if len(args) > 0 && (Among(args[0], "exec dlx x") || (args[0] == "run" && name != "npm")) {
			return AfterFlags(args[1:], "--package --with")
		} else if Among(name, "pnpm yarn") && len(args) > 0 && !Among(args[0], "add remove install why info") {
			return args
		}
	default:
		if Among(name, shells+" source . node") || strings.HasPrefix(name, "python") {
			return AfterFlags(args, "-c -e")
		}
	}
	return nil
}
