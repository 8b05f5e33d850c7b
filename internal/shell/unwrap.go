package shell

import (
	"slices"
	"strings"
)

// maxDepth bounds the nesting of wrappers and shells.
const maxDepth = 40

// Line is what shell text would do, with the scripts that it hands to `sh -c`, `eval` and their like.
type Line struct {
	// Invocations has the words of all that it runs, both wrappers and what they wrap.
	Invocations [][]string
	// Assignments are made alone, before a command, by `export`, or for a wrapper like `env`.
	Assignments []Assignment
	// Unparsed has the text, or those of its scripts, that bash would not take. What they do is only a rough guess.
	Unparsed []string
}

// Assignment is a NAME=value without its quotes. In the value, a variable is as written and a substitution is "$".
type Assignment struct{ Name, Value string }

// Read works out what text would do.
func Read(text string) (line Line) {
	line.read(text, 0)
	return line
}

// Invocations lists the words of everything that text would run.
func Invocations(text string) [][]string { return Read(text).Invocations }

func (l *Line) read(text string, depth int) {
	commands, parsed := commandsOf(text)
	if !parsed {
		l.Unparsed = append(l.Unparsed, text)
	}
	for _, c := range commands {
		l.unwrap(c.words, c.input, depth)
	}
}

func (l *Line) unwrap(words []string, input string, depth int) {
	for len(words) > 0 && l.assign(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || depth >= maxDepth {
		return
	}
	l.Invocations = append(l.Invocations, words)
	if Among(words[0], "export declare typeset local readonly") {
		for _, word := range words[1:] {
			l.assign(word)
		}
	} else if script := scriptOf(words, input); script != "" {
		l.read(script, depth+1)
	} else {
		l.unwrap(wrapped(words), input, depth+1)
	}
}

// assign notes a word if it is an assignment, and reports whether it is.
func (l *Line) assign(word string) bool {
	name, value, found := strings.Cut(word, "=")
	if !found || name == "" || strings.ContainsAny(name, "/-. ") {
		return false
	}
	l.Assignments = append(l.Assignments, Assignment{name, value})
	return true
}

const (
	shells              = "sh bash zsh dash ksh ash fish"
	shellFlagsWithValue = "-o -O -eo -euo -euxo --rcfile"
)

// scriptOf returns the shell text that a command runs, if it is one that does.
func scriptOf(words []string, input string) string {
	name, args := Program(words[0]), words[1:]
	switch {
	case Among(name, shells):
		operands := AfterFlags(args, shellFlagsWithValue)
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
	case "timeout", "flock":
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
		if Among(name, shells) {
			return AfterFlags(args, shellFlagsWithValue)
		} else if Among(name, "source . node") || strings.HasPrefix(name, "python") {
			return AfterFlags(args, "-c -e")
		}
	}
	return nil
}
