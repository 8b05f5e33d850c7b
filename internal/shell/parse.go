// Package shell reads a shell line without running it. It follows no variable, alias or script file.
package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one simple command: its assignments and words without quotes, and the text known to be its input.
type command struct {
	words []string
	input string
}

// parse reads text as bash does, and returns nil if bash would not take it.
func parse(text string) *syntax.File {
	// The parser takes only UTF-8, where a shell takes any bytes.
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ToValidUTF8(text, "\uFFFD")), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		// Bash must be told to take @(a b) for a pattern. PowerShell runs it.
		if _, is := node.(*syntax.ExtGlob); is && !strings.Contains(text, "extglob") {
			return nil
		}
	}
	return file
}

// IsPortable reports text that any sh can read.
func IsPortable(text string) bool {
	_, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	return err == nil
}

// Commands lists the simple commands in text, each with its leading assignments. It unwraps none.
func Commands(text string) (all [][]string) {
	commands, _ := commandsOf(text)
	for _, c := range commands {
		all = append(all, c.words)
	}
	return all
}

// commandsOf has only a rough answer for text that does not parse: PowerShell, or a piece of a make recipe.
func commandsOf(text string) (commands []command, parsed bool) {
	if file := parse(text); file != nil {
		return appendBelow(nil, file, ""), true
	}
	isOperator := func(r rune) bool { return strings.ContainsRune("&|;\n()`", r) }
	plain := strings.NewReplacer(`"`, "", "'", "", "\t", " ").Replace(text)
	for part := range strings.FieldsFuncSeq(plain, isOperator) {
		part, _, _ = strings.Cut(" "+part, " #")
		words := strings.Fields(part)
		for len(words) > 0 && Among(words[0], "if then elif else while until do ! {") {
			words = words[1:]
		}
		if len(words) > 0 {
			commands = append(commands, command{words: words})
		}
	}
	return commands, false
}

// appendBelow adds the commands of the statements within a node, those of substitutions included.
func appendBelow(commands []command, node syntax.Node, input string) []command {
	syntax.Walk(node, func(inner syntax.Node) bool {
		if stmt, is := inner.(*syntax.Stmt); is && inner != node {
			commands = appendStatement(commands, stmt, input)
			return false
		}
		return true
	})
	return commands
}

func appendStatement(commands []command, stmt *syntax.Stmt, input string) []command {
	input = cmp.Or(hereText(stmt), input)
	if pipe := pipeOf(stmt); pipe != nil {
		withSource := appendStatement(commands, pipe.X, input)
		return appendStatement(withSource, pipe.Y, knownOutput(withSource[len(commands):]))
	}
	commands = appendBelow(commands, stmt, input)
	if words := wordsOf(stmt); len(words) > 0 {
		return append(commands, command{words, input})
	}
	// To bash `time` is a keyword, but sh runs the program, which has flags of its own.
	if timed, is := stmt.Cmd.(*syntax.TimeClause); is && timed.Stmt != nil && len(callOf(timed.Stmt)) > 0 {
		last := &commands[len(commands)-1]
		last.words = append([]string{"time"}, last.words...)
	}
	return commands
}

func pipeOf(stmt *syntax.Stmt) *syntax.BinaryCmd {
	if pair, is := stmt.Cmd.(*syntax.BinaryCmd); is && (pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll) {
		return pair
	}
	return nil
}

// knownOutput is what the last of the commands prints, if the line itself says so.
func knownOutput(commands []command) string {
	if len(commands) == 0 {
		return ""
	}
	switch last := commands[len(commands)-1]; Program(last.words[0]) {
	case "echo", "printf":
		return strings.ReplaceAll(strings.Join(AfterFlags(last.words[1:], ""), " "), `\n`, "\n")
	case "cat":
		return last.input
	}
	return ""
}
