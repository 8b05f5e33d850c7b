package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	slashCommand = "/ralph-loop "
	// longestEcho bounds the text that a refusal repeats.
	longestEcho = 4000
)

// Typed reads what follows "/ralph-loop ". The text never passes through a shell: flags are read only as
// an unbroken run at its start or end, and the rest is the task, verbatim. Where the text could mean two
// things, the error ends with the line to type for each.
func Typed(text string) (Request, error) {
	text = strings.TrimSpace(text)
	if text == "-h" {
		text = "--help"
	}
	l := takeApart(text)
	if err := l.ambiguity(); err != nil {
		return Request{}, err
	}
	var request Request
	if err := request.apply(slices.Concat(l.leading, l.trailing)); err != nil {
		return Request{}, l.orTask(err)
	}
	task, quoted := unquoteTask(l.task())
	if task != "" && !quoted && !request.needsTask() && !request.Help && l.leadingRunsOn() {
		last := l.leading[len(l.leading)-1]
		return Request{}, fmt.Errorf("it is not clear where the value of --%s ends. Put quotes around a value of several words:%s\nOr around the task:%s",
			last.flag.name, offer(l.withValuesQuoted([][]use{l.leading})), offer(l.withTaskQuoted(l.taskEnd)))
	}
	request.Terms.Task = task
	if err := request.finish(); err != nil {
		if request.Status || request.Resume {
			err = l.orTask(err)
		}
		return Request{}, err
	}
	return request, nil
}

func (r *Request) apply(uses []use) error {
	flags := r.flagSet(loopOptions())
	for _, u := range uses {
		arg := "--" + u.flag.name
		switch {
		case u.unclosed:
			return fmt.Errorf("the value of %s opens a quote that is never closed. Close it, or put a value with an apostrophe in double quotes", arg)
		case u.flag.name == "session":
			return errors.New("--session is for a shell: a loop that is started here belongs to this session. Leave it out")
		case u.hasValue:
			arg += "=" + u.value
		}
		if _, _, err := Scan(flags, []string{arg}); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) leadingRunsOn() bool {
	return len(l.leading) > 0 && l.leading[len(l.leading)-1].mayRunOn(l.text)
}

// ambiguity refuses a task that may hold something meant for us.
func (l *layout) ambiguity() error {
	if l.suspect == "" && len(l.strays) == 0 {
		return l.loneCommand()
	}
	asTask := offer(l.withTaskQuoted(l.taskEnd))
	switch {
	case l.suspect != "" && l.meant == "":
		return fmt.Errorf("unknown flag %.60s. Use --help to list the flags. If it is part of the task, put the task in quotes:%s", l.suspect, asTask)
	case l.suspect != "" && l.suspect != "--"+l.meant:
		return fmt.Errorf("unknown flag %.60s. Did you mean --%s? If it is part of the task, put the task in quotes:%s", l.suspect, l.meant, asTask)
	}
	name := l.meant
	if len(l.strays) > 0 {
		name = l.strays[0][len(l.strays[0])-1].flag.name
		if !slices.ContainsFunc(l.strays, func(run []use) bool { return !run[len(run)-1].mayRunOn(l.text) }) {
			return fmt.Errorf("it is not clear where the value of --%s ends. Put quotes around a value of several words:%s\nOr, if the flag is part of the task, quote the task:%s",
				name, offer(l.withValuesQuoted(l.strays)), asTask)
		}
	}
	return fmt.Errorf("--%s is inside the task, and flags are read only at its start or end. Move it there, or, if it is part of the task, put the task in quotes:%s", name, asTask)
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
	return fmt.Errorf("%q would start a loop with that word as its task. Did you mean %s? If it is the task, put it in quotes:%s",
		l.text, meant, offer(quoteTask(l.text)))
}

// orTask adds the quoted form to an error that closing flags may have caused by being the task's last words.
func (l *layout) orTask(err error) error {
	if _, quoted := unquoteTask(l.task()); quoted || len(l.trailing) == 0 {
		return err
	}
	return fmt.Errorf("%w\nIf the flag is part of the task, put the task in quotes:%s", err, offer(l.withTaskQuoted(len(l.text))))
}

// withTaskQuoted returns the text with quotes around the task, taken to stop at end.
func (l *layout) withTaskQuoted(end int) string {
	return strings.TrimSpace(l.text[:l.taskStart] + quoteTask(strings.TrimSpace(l.text[l.taskStart:end])) + " " + l.text[end:])
}

// withValuesQuoted returns the text with the last value of each run extended to the next run, in quotes.
func (l *layout) withValuesQuoted(runs [][]use) string {
	var out strings.Builder
	from := 0
	for i, run := range runs {
		start, end := run[len(run)-1].valueStart, l.taskEnd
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
