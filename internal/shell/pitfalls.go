package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HiddenStatus says what keeps a failure in a line from becoming the line's exit status, or is empty.
// instead is the line without that.
func HiddenStatus(line string) (cause, instead string) {
	cause, culprit := hiddenStatus(line, 0)
	at := strings.LastIndex(line, culprit)
	if cause == "" || culprit == "" || at < 0 {
		return cause, line
	}
	_, instead = HiddenStatus(strings.TrimRight(line[:at], " ;\n") + line[at+len(culprit):])
	return cause, instead
}

func hiddenStatus(line string, depth int) (cause, culprit string) {
	between := func(from, to syntax.Pos) string {
		return line[min(int(from.Offset()), len(line)):min(int(to.Offset()), len(line))]
	}
	file := parse(line)
	if file == nil || len(file.Stmts) == 0 || depth >= maxDepth {
		return "", ""
	}
	readsStatus := func(stmt *syntax.Stmt) bool { return strings.Contains(between(stmt.Pos(), stmt.End()), "$?") }
	unheeded := map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		markUnheeded(unheeded, node, readsStatus)
		stmt, is := node.(*syntax.Stmt)
		if !is || cause != "" {
			// The status of a substitution is not the line's.
			_, isWord := node.(*syntax.Word)
			return !isWord && cause == ""
		}
		if pipe := pipeOf(stmt); pipe != nil {
			if unheeded[pipe.X] = true; !unheeded[stmt] && !strings.Contains(line, "pipefail") {
				cause, culprit = hiddenByPipe(pipe), between(pipe.OpPos, pipe.End())
			}
		} else if i := slices.IndexFunc(stmt.Redirs, redirectsBoth); depth == 0 && i >= 0 {
			cause, culprit = notAwaited("&>", stmt), between(stmt.Redirs[i].Pos(), stmt.Redirs[i].End())
		} else if words := callOf(stmt); len(words) > 0 && !slices.Contains(words, "pipefail") {
			cause, culprit = hiddenStatus(scriptOf(words, ""), depth+1)
		}
		return true
	})
	last := file.Stmts[len(file.Stmts)-1]
	name, end := endsRegardless(file.Stmts, nil)
	switch {
	case cause != "":
		return cause, culprit
	case last.Background && depth == 0:
		return notAwaited("&", last), "&"
	case (Among(name, "true : echo") || name == "exit 0") && !stopsEarly(line):
		return "its status is that of the `" + name + "` at its end", between(end[0], end[1])
	}
	return "", ""
}

// markUnheeded marks those parts of a node whose status cannot become the line's, since that is given after them.
func markUnheeded(unheeded map[syntax.Node]bool, node syntax.Node, readsStatus func(*syntax.Stmt) bool) {
	var list []*syntax.Stmt
	switch node := node.(type) {
	case *syntax.Stmt:
		unheeded[node.Cmd] = unheeded[node] && pipeOf(node) == nil
	case *syntax.File:
		list = node.Stmts
	case *syntax.Block:
		list = node.Stmts
	case *syntax.IfClause:
		list, unheeded[node.Else] = node.Then, unheeded[node]
	case *syntax.BinaryCmd:
		list = []*syntax.Stmt{node.Y}
	}
	for i, stmt := range list {
		unheeded[stmt] = unheeded[node]
		if last := list[len(list)-1]; stmt != last {
			overruled := unheeded[node] || givesStatus(callOf(last)) && !readsStatus(last)
			unheeded[stmt] = overruled && !readsStatus(list[i+1])
		}
	}
}

// givesStatus reports a command such as `exit $s`, `exit 1` or `[ $s = 0 ]`.
func givesStatus(words []string) bool {
	return len(words) > 1 && (words[0] == "exit" && !succeeds(words) ||
		Among(words[0], "test [") && strings.Contains(strings.Join(words, " "), "$"))
}

// redirectsBoth reports an operator that only bash knows.
func redirectsBoth(r *syntax.Redirect) bool { return r.Op == syntax.RdrAll || r.Op == syntax.AppAll }

func notAwaited(operator string, stmt *syntax.Stmt) string {
	what := "the command"
	if all := appendStatement(nil, stmt, ""); len(all) > 0 {
		what = "`" + Program(all[len(all)-1].words[0]) + "`"
	}
	return "sh may take `" + operator + "` to mean that it need not wait for " + what
}

func hiddenByPipe(pipe *syntax.BinaryCmd) string {
	source, end := callOf(pipe.X), callOf(pipe.Y)
	onlyFeeds := len(source) > 0 && Among(Program(source[0]), "echo printf cat yes")
	if len(end) == 0 || judges(end) || onlyFeeds {
		return ""
	}
	return "its status is that of `" + Program(end[0]) + "`, at the end of a pipe"
}

// endsRegardless names the last program of a list, if it runs after something has failed. span is the start and the
// end of what runs then, and is nil so long as nothing does.
func endsRegardless(list []*syntax.Stmt, span []syntax.Pos) (string, []syntax.Pos) {
	last := list[len(list)-1]
	if len(list) > 1 && span == nil {
		span = []syntax.Pos{last.Pos(), last.End()}
	}
	if pair, is := last.Cmd.(*syntax.BinaryCmd); is && pair.Op == syntax.OrStmt {
		return endsRegardless([]*syntax.Stmt{pair.Y}, []syntax.Pos{pair.OpPos, pair.End()})
	} else if is {
		return endsRegardless([]*syntax.Stmt{pair.Y}, nil)
	} else if group, is := last.Cmd.(*syntax.Subshell); is && len(group.Stmts) > 0 {
		return endsRegardless(group.Stmts, span)
	} else if words := callOf(last); succeeds(words) && span != nil {
		return "exit 0", span
	} else if len(words) > 0 && span != nil {
		return Program(words[0]), span
	}
	return "", nil
}

// judges reports whether a command's status is a verdict on what it reads.
func judges(words []string) bool {
	switch name := Program(words[0]); {
	case Among(name, "grep egrep rg"):
		return !HasFlag(words[1:], "-v")
	case Among(name, "awk gawk"):
		return strings.Contains(strings.Join(words, " "), "exit")
	case name == "jq":
		return HasFlag(words[1:], "-e")
	default:
		return Among(name, "diff cmp test [ xargs read python python3 node "+shells)
	}
}

func succeeds(words []string) bool { return slices.Equal(words, []string{"exit", "0"}) }

func stopsEarly(line string) bool {
	return slices.ContainsFunc(Commands(line), func(words []string) bool {
		return slices.Contains(words, "exit") && !succeeds(words) || words[0] == "set" && HasFlag(words[1:], "-e")
	})
}

// NeedsBash returns a word of the line that a plain sh may not know, and what to write in its place.
func NeedsBash(line string) (word, instead string) {
	for _, words := range Commands(line) {
		switch {
		case words[0] == "source":
			return "source", "write `. ./FILE` instead"
		case Among(words[0], "[[ pushd popd shopt declare"):
			return words[0], "put the line in `bash -c '...'`"
		case words[0] == "set" && slices.Contains(words, "pipefail"):
			return "pipefail", "put the line in `bash -o pipefail -c '...'`"
		}
	}
	return "", ""
}
