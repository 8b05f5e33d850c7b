package deny

import (
	"slices"
	"strings"
)

// invocations lists the words of everything that shell text would run, both wrappers and what they wrap.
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
	switch program(c.piped.words[0]) {
	case "echo", "printf":
		return strings.ReplaceAll(strings.Join(afterFlags(c.piped.words[1:], ""), " "), `\n`, "\n")
	case "cat":
		return c.piped.input
	}
	return ""
}

func unwrap(words []string, input string, depth int) [][]string {
	for len(words) > 0 && (isAssignment(words[0]) || among(words[0], "if then elif else while until do ! {")) {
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
	name, args := program(words[0]), words[1:]
	switch {
	case among(name, shells):
		operands := afterFlags(args, "-o -O -eo -euo -euxo --rcfile")
		flags := args[:len(args)-len(operands)]
		if len(operands) == 0 || hasFlag(flags, "-s") {
			return input
		} else if hasFlag(flags, "-c") {
			return operands[0]
		}
	case name == "eval":
		return strings.Join(args, " ")
	case name == "trap":
		return strings.Join(args[:min(1, len(args))], "")
	case name == "watch":
		return strings.Join(afterFlags(args, "-n --interval"), " ")
	case name == "ssh":
		return strings.Join(skip(afterFlags(args, "-i -p -o -l -F -J -L -R"), 1), " ") + "\n" + input
	case among(name, "pwsh powershell cmd su npx env flock"):
		for i := 0; i < len(args) && (!among(name, "npx env") || isFlag(args[i])); i++ {
			if among(strings.ToLower(args[i]), "-c -command --command /c --call") || args[i] == "-S" {
				return strings.Join(args[i+1:], " ")
			}
		}
	}
	return ""
}

// wrapped returns the command that a wrapper such as sudo runs, or nothing.
func wrapped(words []string) []string {
	name, args := program(words[0]), words[1:]
	switch name {
	case "sudo", "doas":
		return afterFlags(args, "-u -g -h -p -C -D -R -T -U --user --group --chdir")
	case "env":
		return afterFlags(args, "-u -C --unset --chdir")
	case "command":
		if len(args) > 0 && !among(args[0], "-v -V") {
			return afterFlags(args, "")
		}
	case "time", "exec", "builtin", "nohup", "setsid", "nice", "ionice", "stdbuf", "caffeinate", "corepack", "cross-env", "dotenv", "busybox":
		return afterFlags(args, "-f -o -a -n -c -e")
	case "timeout", "flock", "function":
		return skip(afterFlags(args, "-s -k -w --signal --kill-after"), 1)
	case "xargs":
		return afterFlags(args, "-I -n -P -L -d -E -s -a --max-args --max-procs")
	case "npx", "bunx", "pnpx", "uvx":
		return afterFlags(args, "-p --package --from --with")
	case "find":
		if i := slices.IndexFunc(args, func(arg string) bool { return among(arg, "-exec -execdir") }); i >= 0 {
			return args[i+1:]
		}
	case "npm", "pnpm", "yarn", "bun", "bundle", "uv", "poetry", "pipx", "pipenv":
		args = afterFlags(args, "-C --dir --prefix --cwd --filter -F")
		if len(args) > 0 && (among(args[0], "exec dlx x") || (args[0] == "run" && name != "npm")) {
			return afterFlags(args[1:], "--package --with")
		} else if among(name, "pnpm yarn") && len(args) > 0 && !among(args[0], "add remove install why info") {
			return args
		}
	default:
		if among(name, shells+" source . node") || strings.HasPrefix(name, "python") {
			return afterFlags(args, "-c -e")
		}
	}
	return nil
}

// afterFlags skips leading flags, and the value of each one that is listed in withValue.
func afterFlags(args []string, withValue string) []string {
	for len(args) > 0 && isFlag(args[0]) {
		if args[0] == "--" {
			return args[1:]
		} else if among(args[0], withValue) {
			args = args[1:]
		}
		args = skip(args, 1)
	}
	return args
}

// program reduces a command word to the program's name: /usr/bin/git, git.exe and vercel@latest lose their extras.
func program(word string) string {
	word = word[strings.LastIndexAny(word, `/\`)+1:]
	if at := strings.IndexByte(word, '@'); at > 0 {
		word = word[:at]
	}
	return strings.TrimSuffix(strings.TrimSuffix(word, ".exe"), ".cmd")
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsAny(name, "/-. ")
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func skip(words []string, n int) []string { return words[min(n, len(words)):] }

// among reports whether word is in a space-separated list.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
