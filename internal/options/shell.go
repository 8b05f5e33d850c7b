package options

import (
	"errors"
	stdflag "flag"
	"fmt"
	"strings"
)

// Parse reads the arguments of a shell command that starts a loop, and also returns those after "--".
// Words that are not flags join into the task. extra, if not nil, registers the command's own flags.
func Parse(argv []string, extra func(*stdflag.FlagSet)) (Request, []string, error) {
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

func (r *Request) parse(argv []string, extra func(*stdflag.FlagSet)) (rest []string, err error) {
	flags := r.flagSet()
	if extra != nil {
		extra(flags)
	}
	words, rest, err := Scan(flags, argv)
	if err != nil {
		if r.Help {
			return nil, nil
		}
		return nil, err
	}
	r.Words = words
	r.Terms.Task = strings.TrimSpace(strings.Join(words, " "))
	return rest, r.finish()
}

func (r *Request) flagSet() *stdflag.FlagSet {
	set, flags := &stdflag.FlagSet{}, allFlags()
	for i := range flags {
		set.Var(&binding{flag: &flags[i], request: r}, flags[i].name, "")
	}
	return set
}

// binding is the flag.Value that writes one flag into a request.
type binding struct {
	flag    *flag
	request *Request
	last    string
}

func (b *binding) String() string   { return b.last }
func (b *binding) IsBoolFlag() bool { return b.flag.value == "" }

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
