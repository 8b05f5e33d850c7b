package host

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Headless is how a host is started for one pass, and understood.
type Headless struct {
	// Cost means that its output says what a pass cost. Every host's has the tokens and the tool calls.
	Cost bool
	// EditArgs let it edit files, and CommandArgs, if that takes more, run commands too. We only ever suggest them.
	EditArgs, CommandArgs string
	// PathArgs let it use files outside the project, where those two do not.
	PathArgs string
	// Modes are the flags that choose how much it may do, of which it takes one. Those with a value end in "=".
	Modes string
	// Sandbox is nil for a host that has none.
	Sandbox *Sandbox
	// Guard has --deny enforced for this run alone. It touches no setting of the user's.
	Guard func(*Guard) error
	// HooksOff is set for a host where that is our hook's job. It names a setting that turns hooks off for a start in
	// dir with the user's arguments, if it knows of one.
	HooksOff func(dir string, given []string) string
	// Provider, if set, reads the provider's settings of a start in root with the user's arguments.
	Provider func(root string, given []string) ProviderSettings
	// Confine makes a start read-only, whatever any settings allow, or says why it cannot.
	Confine func(context.Context, *Confinement) error
	// Arguments puts ours and the user's together.
	Arguments func(request Request, given []string) []string
	// Prompt is the text for its standard input.
	Prompt func(Request) string
	// Reader may name a new conversation in the report. Arguments then finds that name in its request.
	Reader func(*Report) Reader
}

// Reader follows one pass's output, and fills in a Report.
type Reader interface {
	// Event gets each JSON line of standard output, and Diagnostic each line of standard error.
	Event(gjson.Result)
	Diagnostic(line string)
	Exited(status int)
}

// Request is one start of the agent. A zero limit is no limit, except for MaxWait.
type Request struct {
	Prompt, Dir, Item string
	// Shell is the loop's, for an agent that is a command line.
	Shell string
	// Worker is 0 but for a parallel worker.
	Worker int
	// Task and then Messages are the parts of Prompt that the user wrote.
	Task         string
	Messages     []string
	Conversation Conversation
	// Timeout and IdleTimeout leave out the time that the host spends waiting to retry. MaxWait bounds that.
	Timeout, IdleTimeout, MaxWait time.Duration
	// CostLeft is for a host that reports its cost only at the end, but can stop itself.
	CostLeft float64
	// Watch is called whenever the progress changes, never twice at once.
	Watch func(Progress)
	// Listen, if set, gets each line that the agent says, as it comes.
	Listen func(line string)
}

// UsersWords are the parts of the prompt that the user wrote, in their order.
func (r Request) UsersWords() []string { return append([]string{r.Task}, r.Messages...) }

// Resume returns the arguments that continue the request's conversation, if it has one.
func (r Request) Resume(flag string) []string {
	if r.Conversation.ID == "" {
		return nil
	}
	return []string{flag, r.Conversation.ID}
}

// SelfVariable names our binary to the hooks that a guard registers, which spares quoting its path.
const SelfVariable = "RALPH_LOOP_BIN"

// Guard is what each start of a run is given, so that denied shell calls are refused.
type Guard struct {
	// A host is told the project's Root, our binary, the user's arguments, --deny and --sandbox.
	Root, Self  string
	Given, Deny []string
	Sandbox     bool

	// It adds Args and Env. Gap says why --deny is not enforced, and Notes what else the user should know.
	Args, Env, Notes []string
	Gap              string
	// Scratch is the folder of the files that it wrote, if any.
	Scratch string
}

// Write puts a file in the scratch folder and returns its path.
func (g *Guard) Write(name, content string) (path string, err error) {
	if err := g.makeScratch(); err != nil {
		return "", err
	}
	path = filepath.Join(g.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(content), 0o600)
}

func (g *Guard) makeScratch() (err error) {
	if g.Scratch == "" {
		g.Scratch, err = os.MkdirTemp("", "ralph-loop-run-")
	}
	return err
}

// Flag returns the first of these flags that the user passed to the host, or "".
func (g *Guard) Flag(flags ...string) string {
	for _, arg := range g.Given {
		if name, _, _ := strings.Cut(arg, "="); slices.Contains(flags, name) {
			return name
		}
	}
	return ""
}

// Values returns what the user passed for a flag that takes one value, under any of its names.
func Values(given []string, names ...string) (values []string) {
	for i, arg := range given {
		switch name, value, joined := strings.Cut(arg, "="); {
		case joined && slices.Contains(names, name):
			values = append(values, value)
		case slices.Contains(names, arg) && i+1 < len(given):
			values = append(values, given[i+1])
		case len(arg) > 2 && arg[1] != '-' && slices.Contains(names, arg[:2]):
			values = append(values, arg[2:])
		}
	}
	return values
}

// LastValue is the one of those that counts, or "".
func LastValue(given []string, names ...string) string {
	values := append([]string{""}, Values(given, names...)...)
	return values[len(values)-1]
}
