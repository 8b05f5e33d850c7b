package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

const (
	slashCommand = "/ralph-loop "
	// longestEcho bounds the text that a refusal repeats.
	longestEcho = 4000
)

// Typed reads what follows "/ralph-loop ". The text never passes through a shell: flags are read only as
// an unbroken run at its start or end, and the rest is the task, verbatim. Where the text could mean two
// things, the error ends with the line to type for each.
func Typed(typed string) (Request, error) {
	typed = strings.TrimSpace(typed)
	if typed == "-h" {
		typed = "--help"
	}
	l := takeApart(typed)
	if err := l.ambiguity(); err != nil {
		return Request{}, err
	}
	flags, err := typedFlags(slices.Concat(l.leading, l.trailing))
	if err != nil {
		return Request{}, l.orTask(err)
	}
	task, quoted := unquoteTask(l.task())
	request, err := newRequest(ForStart, flags, task)
	switch unquoted := task != "" && !quoted; {
	case unquoted && !request.needsTask() && !request.Help && l.leadingRunsOn():
		err = l.unclearValue([][]flagUse{l.leading}, "Or around the task:")
	case unquoted && request.Resume:
		err = l.orTask(text.Error("a loop is resumed with the task that it has",
			`To answer the agent, put the words in quotes: --resume "Use Postgres"`))
	case err != nil && (request.Status || request.Resume):
		err = l.orTask(err)
	}
	return request, err
}

func typedFlags(uses []flagUse) (Source, error) {
	var given []Given
	for _, u := range uses {
		switch {
		case u.unclosed:
			return nil, text.Error("the value of --"+u.flag.name+" opens a quote that is never closed",
				"Close it, or put a value with an apostrophe in double quotes")
		case u.flag.name == "session":
			return nil, text.Error("--session is for a shell: a loop that is started here belongs to this session",
				"Leave it out")
		case !u.hasValue && u.flag.value != "":
			return nil, text.Error("--"+u.flag.name+" needs "+u.flag.wants(), "Put it after the flag")
		case !u.hasValue:
			u.value = "true"
		}
		given = append(given, Given{u.flag.name, u.value})
	}
	return readFlags(given)
}

func (l *layout) leadingRunsOn() bool {
	return len(l.leading) > 0 && lastOf(l.leading).mayRunOn(l.text)
}

func lastOf(run []flagUse) flagUse { return run[len(run)-1] }

// unclearValue refuses runs of flags whose last values may go on into the task.
func (l *layout) unclearValue(runs [][]flagUse, orAsTask string) error {
	return text.Error("it is not clear where the value of --"+lastOf(runs[0]).flag.name+" ends",
		"Put quotes around a value of several words:"+offer(l.withValuesQuoted(runs))+"\n"+
			orAsTask+offer(l.withTaskQuoted(l.taskEnd)))
}

// ambiguity refuses a task that may hold something meant for us.
func (l *layout) ambiguity() error {
	if l.suspect == "" && len(l.strays) == 0 {
		return l.loneCommand()
	}
	asTask := "it is part of the task, put the task in quotes:" + offer(l.withTaskQuoted(l.taskEnd))
	unknown, name := fmt.Sprintf("unknown flag %.60s", l.suspect), l.meant
	switch {
	case l.suspect != "" && l.meant == "":
		return text.Error(unknown, "Use --help to list the flags. If "+asTask)
	case l.suspect != "" && l.suspect != "--"+l.meant:
		return text.Error(unknown, "Did you mean --"+l.meant+"? If "+asTask)
	case len(l.strays) > 0:
		name = lastOf(l.strays[0]).flag.name
		if !slices.ContainsFunc(l.strays, func(run []flagUse) bool { return !lastOf(run).mayRunOn(l.text) }) {
			return l.unclearValue(l.strays, "Or, if the flag is part of the task, quote the task:")
		}
	}
	return text.Error("--"+name+" is inside the task, and flags are read only at its start or end",
		"Move it there, or, if "+asTask)
}

// loneCommand keeps "/ralph-loop status" from starting a hundred passes on the task "status".
func (l *layout) loneCommand() error {
	meant := ""
	switch word := strings.ToLower(l.text); word {
	case "help", "status", "resume":
		meant = slashCommand + "--" + word
	case "cancel", "stop":
		meant = "/cancel-ralph"
	default:
		return nil
	}
	return text.Error(strconv.Quote(l.text)+" would start a loop with that word as its task",
		"Did you mean "+meant+"? If it is the task, put it in quotes:"+offer(quoteTask(l.text)))
}

// orTask adds the quoted form to an error that closing flags may have caused by being the task's last words.
func (l *layout) orTask(err error) error {
	if _, quoted := unquoteTask(l.task()); quoted || len(l.trailing) == 0 {
		return err
	}
	quoted := l.withTaskQuoted(len(l.text))
	return text.Hint(err, "If the flag is part of the task, put the task in quotes:"+offer(quoted))
}

// withTaskQuoted returns the text with quotes around the task, taken to stop at end.
func (l *layout) withTaskQuoted(end int) string {
	task := quoteTask(strings.TrimSpace(l.text[l.taskStart:end]))
	return strings.TrimSpace(l.text[:l.taskStart] + task + " " + l.text[end:])
}

// withValuesQuoted returns the text with the last value of each run extended to the next run, in quotes.
func (l *layout) withValuesQuoted(runs [][]flagUse) string {
	var out strings.Builder
	from := 0
	for i, run := range runs {
		start, end := lastOf(run).valueStart, l.taskEnd
		if i+1 < len(runs) {
			end = runs[i+1][0].start
		}
		out.WriteString(l.text[from:start] + quoteValue(strings.TrimSpace(l.text[start:end])) + " ")
		from = end
	}
	return strings.TrimSpace(out.String() + l.text[from:])
}

func offer(text string) string {
	if len(text) > longestEcho {
		return "\n  (too long to repeat here; a long task is easier to give as --file PATH)"
	}
	return "\n  " + slashCommand + text
}
