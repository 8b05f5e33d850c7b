package args

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"ralph-loop/internal/suggest"
)

// Parse reads the arguments of a shell command that starts a loop, and also returns those after "--".
// Words that are not flags join into the task. extra, if not nil, registers the command's own flags.
func Parse(argv []string, extra func(*pflag.FlagSet)) (Request, []string, error) {
	var request Request
	rest, err := request.parse(argv, extra)
	if err != nil {
		return Request{}, nil, err
	}
	return request, rest, nil
}

// ParseResume reads the arguments of the resume command.
func ParseResume(argv []string) (Request, error) {
	request := Request{Resume: true}
	rest, err := request.parse(argv, nil)
	if err == nil && len(rest) > 0 {
		err = errors.New("resume takes nothing after \"--\". Leave that part out")
	}
	if err == nil && !request.Help {
		err = request.checkResume()
	}
	if err != nil {
		return Request{}, err
	}
	return request, nil
}

func (r *Request) parse(argv []string, extra func(*pflag.FlagSet)) (rest []string, err error) {
	flags := r.flagSet()
	if extra != nil {
		extra(flags)
	}
	if err := flags.Parse(shieldProse(argv, flags)); err != nil {
		if r.Help {
			return nil, nil
		}
		return nil, Explain(err, flags)
	}
	words := flags.Args()
	if dash := flags.ArgsLenAtDash(); dash >= 0 {
		words, rest = words[:dash], words[dash:]
	}
	r.Terms.Task = strings.TrimSpace(strings.Join(words, " "))
	return rest, r.finish()
}

// shieldProse keeps a task such as "- fix the parser" from being read as a flag, by a space before it.
func shieldProse(argv []string, flags *pflag.FlagSet) []string {
	argv = slices.Clone(argv)
	for i := 0; i < len(argv) && argv[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(argv[i], "=")
		if !strings.HasPrefix(name, "-") {
			continue
		}
		if strings.ContainsFunc(name, unicode.IsSpace) {
			argv[i] = " " + argv[i]
		} else if known := flags.Lookup(strings.TrimPrefix(name, "--")); known != nil && known.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return argv
}

func (r *Request) flagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("ralph-loop", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	flags := allFlags()
	for i := range flags {
		f, shorthand := &flags[i], ""
		if f.name == "help" {
			shorthand = "h"
		}
		added := set.VarPF(&binding{flag: f, request: r}, f.name, shorthand, f.help)
		if f.value == "" {
			added.NoOptDefVal = "true"
		}
	}
	return set
}

// binding is the pflag.Value that writes one flag into a request.
type binding struct {
	flag    *flag
	request *Request
	last    string
}

func (b *binding) String() string { return b.last }
func (b *binding) Type() string   { return b.flag.value }

func (b *binding) Set(text string) error {
	f, r := b.flag, b.request
	next, dashed := strings.CutPrefix(text, "--")
	next, _, _ = strings.Cut(next, "=")
	switch {
	case dashed && lookup(next) != nil:
		return complaint("has another flag where its value belongs. Give it " + f.wants())
	case strings.TrimSpace(text) == "" && !f.mayBeEmpty:
		return complaint("is empty. Give it " + f.wants())
	case strings.ContainsRune(text, 0):
		return complaint("has a NUL character in it. Type it again")
	case !r.Given(f.name):
		r.given = append(r.given, f.name)
	case !f.repeats && text != b.last:
		return complaint(fmt.Sprintf("disagrees with the earlier --%s %.60q. Give the flag once", f.name, b.last))
	}
	b.last = text
	return f.set(r, text)
}

// Explain rewords an error of flags.Parse as a cause and a next step. Other errors, nil and
// pflag.ErrHelp among them, are returned as they are.
func Explain(err error, flags *pflag.FlagSet) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed := "--" + unknown.GetSpecifiedName()
		if short := unknown.GetSpecifiedShortnames(); short != "" {
			typed, _, _ = strings.Cut("-"+short, "=")
		}
		return unknownFlag(typed, flags)
	}
	if malformed, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return unknownFlag(malformed.GetSpecifiedFlag(), flags)
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		wants := "a value"
		if ours, ok := missing.GetFlag().Value.(*binding); ok {
			wants = ours.flag.wants()
		}
		return fmt.Errorf("--%s needs %s. Put it after the flag", missing.GetFlag().Name, wants)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %.60q %w", invalid.GetFlag().Name, invalid.GetValue(), complain(invalid))
	}
	return err
}

// complain puts the errors of pflag's own types, which name strconv functions, in plain words.
func complain(invalid *pflag.InvalidValueError) error {
	if ours, ok := errors.AsType[complaint](invalid); ok {
		return ours
	}
	switch kind := invalid.GetFlag().Value.Type(); {
	case strings.Contains(kind, "int"):
		return notWhole
	case strings.HasPrefix(kind, "float"):
		return notANumber
	case kind == "duration":
		return complaint("is not a time. Give one such as 45s, 90m or 2h")
	case kind == "bool":
		_, err := onOff(invalid.GetValue())
		return err
	}
	return fmt.Errorf("cannot be used: %w", invalid.Unwrap())
}

func unknownFlag(typed string, flags *pflag.FlagSet) error {
	var names []string
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, f.Name)
		}
	})
	near := suggest.Closest(typed, names)
	if meant := synonym(strings.TrimLeft(typed, "-")); slices.Contains(names, meant) {
		near = meant
	}
	typed = strings.Trim(fmt.Sprintf("%.60q", typed), `"`)
	if near != "" {
		return fmt.Errorf("unknown flag %s. Did you mean --%s?", typed, near)
	}
	return fmt.Errorf("unknown flag %s. Use --help to list the flags", typed)
}

// synonym returns our name for a flag that people guess at, or "".
func synonym(name string) string {
	switch name {
	case "promise", "completion":
		return "completion-promise"
	case "max", "iterations", "max-passes", "max-loops", "max-iter", "max-iters":
		return "max-iterations"
	case "prompt-file", "task-file":
		return "file"
	}
	return ""
}
