package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Words splits one command into its words, without their quotes. Any other text is split at its spaces.
func Words(text string) []string {
	if commands, parsed := commandsOf(text); parsed && len(commands) == 1 {
		return commands[0].words
	}
	return strings.Fields(text)
}

// wordsOf returns a statement's own words. A group has none, and a loop has its list.
func wordsOf(stmt *syntax.Stmt) []string {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause:
		return wordsIn(cmd)
	case *syntax.TestClause:
		return append([]string{"[["}, wordsIn(cmd)...)
	case *syntax.ForClause:
		return append([]string{"for"}, wordsIn(cmd.Loop)...)
	}
	return nil
}

// callOf returns the words of a simple command, without its assignments.
func callOf(stmt *syntax.Stmt) []string {
	if call, is := stmt.Cmd.(*syntax.CallExpr); is {
		return wordsIn(call)[len(call.Assigns):]
	}
	return nil
}

func wordsIn(node syntax.Node) (words []string) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.DeclClause:
			words = append(words, node.Variant.Value)
		case *syntax.Assign:
			words = append(words, assignmentWord(node))
			return false
		case *syntax.Word:
			words = append(words, unquote(node))
			return false
		}
		return true
	})
	return words
}

func assignmentWord(a *syntax.Assign) string {
	switch {
	case a.Name == nil:
		return unquote(a.Value)
	case a.Naked:
		return a.Name.Value
	}
	return a.Name.Value + "=" + unquote(a.Value)
}

// hereText is the input that a here-document or a here-string gives a statement.
func hereText(stmt *syntax.Stmt) (text string) {
	for _, r := range stmt.Redirs {
		switch {
		case r.Op == syntax.WordHdoc:
			text = unquote(r.Word)
		case r.Hdoc == nil:
		case unquote(r.Word) != r.Word.Lit(): // a quoted delimiter keeps the text as it is
			text = r.Hdoc.Lit()
		default:
			text = join(r.Hdoc.Parts, "$`\\")
		}
	}
	return text
}

func unquote(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return join(word.Parts, anyCharacter)
}

const anyCharacter = ""

// join spells out the parts of a word. A variable stays as it is written, and a substitution stands as "$".
func join(parts []syntax.WordPart, escapable string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, escapable))
		case *syntax.DblQuoted:
			text.WriteString(join(part.Parts, "$`\\\""))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\'`, "'", `\\`, `\`).Replace(part.Value))
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.ParamExp, *syntax.ExtGlob:
			_ = syntax.NewPrinter().Print(&text, part)
		default:
			text.WriteByte('$')
		}
	}
	return text.String()
}

func unescape(text, escapable string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text)
		if escapes && (escapable == anyCharacter || strings.Contains(escapable, text[i+1:i+2])) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
