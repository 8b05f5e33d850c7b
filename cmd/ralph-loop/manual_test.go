package main

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	// typedLine is "$ command", "machine$ command", or "> text" in the agent.
	typedLine = regexp.MustCompile(`(?m)^(\w*)([$>]) (.*)\n`)
	// varying is what differs from run to run: anything left out, a loop's id, a time or a commit.
	varying = regexp.MustCompile(`…|\b\d{8}-\d{6}-\d+|\b\d+m?s\b|\b[0-9a-f]{7,8}\b`)
)

// manual PAGE [SCRIPT] types a page's console examples, and requires the output that the page shows for them.
// SCRIPT is run before each section that has one, with the section's title.
func manual(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.ReadFile(filepath.Join(ts.Getenv("EXAMPLES"), "..", args[0]))
	if !consoleBlock.MatchString(page) {
		ts.Fatalf("%s has no example", args[0])
	}
	for section := range strings.SplitSeq(page, "\n## ") {
		blocks := consoleBlock.FindAllStringSubmatch(section, -1)
		if title, _, _ := strings.Cut(section, "\n"); len(blocks) > 0 && len(args) > 1 {
			ts.Check(ts.Exec("sh", "-e", args[1], title))
		}
		for _, block := range blocks {
			example(ts, block[1])
		}
	}
}

// example plays one block. A command must succeed, unless the next one is `echo $?`.
func example(ts *testscript.TestScript, block string) {
	shown, exit := typedLine.Split(block, -1)[1:], "0"
	for i, typed := range typedLine.FindAllStringSubmatch(block, -1) {
		machine, prompt, line := typed[1], typed[2], typed[3]
		var output string
		switch {
		case line == "echo $?":
			output, exit = exit, "0"
		case exit != "0":
			ts.Fatalf("the command before %#q exited with %s", line, exit)
		case prompt == ">":
			output = converse(ts, line)
		default:
			ts.Check(ts.Exec("sh", "-c", `cd "${1:+../$1/}." && sh -c "$0" 2>&1; printf $? >&2`, line, machine))
			output, exit = ts.ReadFile("stdout"), ts.ReadFile("stderr")
		}
		shows(ts, line, output, shown[i])
	}
	if exit != "0" {
		ts.Fatalf("the last command exited with %s, in:\n%s", exit, block)
	}
}

// converse types in the agent, which is $AGENT, and returns what the user is told until it is released.
func converse(ts *testscript.TestScript, line string) (told string) {
	typeText(ts, false, []string{line})
	for working := true; working; working = answer(ts).Get("decision").Str == "block" {
		told += answer(ts).Get("systemMessage").Str + "\n"
		ts.Check(ts.Exec("sh", ts.Getenv("AGENT")))
		reply(ts, false, []string{ts.ReadFile("stdout")})
	}
	return told + answer(ts).Get("systemMessage").Str
}

// shows requires the lines that a page shows to be whole lines of the output, in their order.
func shows(ts *testscript.TestScript, command, output, shown string) {
	rest := output
	for line := range strings.Lines(shown) {
		if line == "\n" || line == "…\n" {
			continue
		}
		parts := varying.Split(strings.Join(strings.Fields(line), " "), -1)
		for i, part := range parts {
			parts[i] = strings.ReplaceAll(regexp.QuoteMeta(part), " ", " +")
		}
		found := regexp.MustCompile(`(?m)^ *` + strings.Join(parts, ".*") + ` *$`).FindStringIndex(rest)
		if found == nil {
			ts.Fatalf("%#q does not print:\n%sbut:\n%s", command, line, output)
			return
		}
		rest = rest[found[1]:]
	}
}
