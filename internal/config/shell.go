package config

import (
	"flag"
	"fmt"
	"strings"

	"ralph-loop/internal/text"
)

// ParseStart reads the arguments of the start command. Words that are not flags join into the task.
func ParseStart(argv []string) (r Request, err error) {
	err = r.parse(loopOptions(), argv)
	if err == nil && len(r.Run.Args) > 0 {
		err = text.Error(`start takes nothing after "--"`, "Put the task in quotes instead")
	}
	return r, err
}

// ParseResume reads those of the resume command.
func ParseResume(argv []string) (Request, error) {
	r := Request{Resume: true}
	err := r.parse(loopOptions(), argv)
	switch {
	case err != nil || r.Help:
		return r, err
	case len(r.Run.Args) > 0:
		return r, text.Error(`resume takes nothing after "--"`, "Leave that part out")
	}
	return r, r.checkResume()
}

// ParseRun reads those of run and merge. What follows "--" is for the host.
func ParseRun(argv []string) (r Request, err error) {
	err = r.parse(allOptions(), argv)
	if err == nil && !r.Help && r.Given("session") {
		err = text.Error("a run belongs to no session", "Leave --session out")
	}
	return r, err
}

func (r *Request) parse(rows []option, argv []string) error {
	flags := r.flagSet(rows)
	words, rest, err := Scan(flags, argv)
	flags.Visit(func(given *flag.Flag) {
		if b := given.Value.(*binding); b.runOnly && err == nil {
			if fault := b.set(&Request{}, b.last); fault != nil && b.last == "" {
				r.switchOff(b.option, b.last, fault)
			} else if err = r.Set(b.name, b.last); err != nil {
				err = fmt.Errorf("--%s %.60q %w", b.name, b.last, err)
			}
		}
	})
	if err != nil && !r.Help {
		return err
	}
	r.Words, r.Run.Args = words, rest
	r.Terms.Task = strings.TrimSpace(strings.Join(words, " "))
	return r.Finish()
}

// switchOff records an empty value, whose fault counts unless the settings have something to switch off.
func (r *Request) switchOff(row *option, value string, fault error) {
	r.settings = append(r.settings, setting{row, value, fmt.Errorf("--%s %q %w", row.name, value, fault)})
}

func (r *Request) flagSet(rows []option) *flag.FlagSet {
	set := &flag.FlagSet{}
	for i := range rows {
		set.Var(&binding{option: &rows[i], request: r}, rows[i].name, "")
	}
	return set
}

// binding is the flag.Value that writes one flag into a request.
type binding struct {
	*option
	request *Request
	last    string
}

func (b *binding) String() string   { return b.last }
func (b *binding) IsBoolFlag() bool { return b.value == "" }

func (b *binding) Set(value string) error {
	next, dashed := strings.CutPrefix(value, "--")
	next, _, _ = strings.Cut(next, "=")
	switch {
	case b.runOnly:
		// Scripts clear these with an empty value, and override them by giving them again. So only the last is read.
		b.last = value
		return nil
	case dashed && lookup(next) != nil:
		return complaint{"has another flag where its value belongs", "Give it " + b.wants()}
	case strings.TrimSpace(value) == "" && !b.mayBeEmpty:
		b.request.switchOff(b.option, value, complaint{"is empty", "Give it " + b.wants()})
		return nil
	case strings.ContainsRune(value, 0):
		return complaint{"has a NUL character in it", "Type it again"}
	case b.request.Given(b.name) && !b.repeats && value != b.last:
		return complaint{fmt.Sprintf("disagrees with the earlier --%s %.60q", b.name, b.last), "Give the flag once"}
	}
	b.last = value
	return b.request.Set(b.name, value)
}
