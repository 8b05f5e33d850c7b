package host

import (
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
)

// Kind is what an event means to the loop.
type Kind int

const (
	// Ignored covers subagents' stops, our own continuations and events that we do not use.
	Ignored Kind = iota
	// Stop is the main agent ending its turn.
	Stop
	// Command is the user typing one of our commands.
	Command
	// Prompt is the user saying anything else.
	Prompt
	// Wake is a turn that the host starts by itself, such as a task notification.
	Wake
	// Tool is a tool call that is about to run.
	Tool
	// Interrupt is a turn ending with no Stop: Esc, an API error, a rejected permission.
	Interrupt
	// Opened is a conversation starting or being reopened.
	Opened
	// Compacted is a conversation whose history was just summarised.
	Compacted
	// Closed is a conversation being cleared or quit.
	Closed
	// Continuing is our own continuation on its way to the model, in a host that may first take other turns.
	Continuing
)

// PassPrefix begins every prompt of ours, and the number of the pass follows it.
const PassPrefix = "[ralph-loop] Pass "

// The commands that a user can type.
const (
	LoopCommand   = "ralph-loop"
	CancelCommand = "cancel-ralph"
	PlanCommand   = "loop-plan"
)

// Event is a payload in the loop's terms.
type Event struct {
	Kind Kind
	// Name is the host's own name for the event.
	Name string
	// Session is the main conversation, even for a subagent's tool call.
	Session string
	// Turn is constant from one prompt of the user's to the next, through all continuations. It is
	// empty on a host that has no such id; there, every Prompt means that the turn before is over.
	Turn string
	// Cwd may follow the agent's cd. Project is the folder that the host was started in, if it says.
	Cwd, Project string
	Transcript   string

	// Command and Args are a typed command's name and its raw text. A Prompt has a Command if the
	// host is about to send that command as an event of its own.
	Command, Args string
	// Shell is the command line of a Tool event that runs one.
	Shell string
	// Cause says in a few plain words what an Interrupt or Closed was, such as "a rate limit".
	Cause string
	// Pass is the number of the pass that is Continuing.
	Pass int
	// Continued means that this Stop follows a continuation.
	Continued bool
	// Subagents counts the background subagents that are still running at a Stop.
	Subagents int
	// Background has the commands that are still running then.
	Background []loop.Background
	// OneShot means that the host exits at the end of this turn and cannot loop.
	OneShot bool
	// Estimate is set by a caller of Meter that would rather not wait for a transcript to catch up.
	Estimate bool
	// Payload is the raw input, for the host's own readers.
	Payload []byte
}

// Pass is what a host knows about the pass that has just ended.
type Pass struct {
	// Message is the agent's last message of this pass, and never of an earlier one.
	Message string
	// Held is what the user typed that the host has not delivered yet, oldest first.
	Held []string
	// News is what the host has yet to tell the agent of its background work.
	News []loop.Background
	// BlockCap is the number of continuations in a row that the host honours without a tool call,
	// or 0 when it has no cap or we cannot tell. UsedTool says whether this pass made one.
	BlockCap int
	UsedTool bool
	// FixedCap means that neither a tool call nor a setting gets round the cap.
	FixedCap bool
	// AfterTool counts the continuations already given since that call. It is above 0 only when the
	// host wrote the call down too late for its own stop.
	AfterTool int
	// Halted is set, to the cause, when this stop ends no pass because the host gave up the turn.
	Halted string
	// Route is the way that the pass reached its model.
	Route Route
	// Position is handed to the next Inspect.
	Position string
}

// Answer is the loop's reply to an event.
type Answer struct {
	// Notice is for the user alone.
	Notice string
	// Continue is the next pass's prompt, in answer to a Stop.
	Continue string
	// Context is for the model, in answer to a Command or Compacted.
	Context string
	// Halt ends the turn of a Command or of Continuing with Notice, and with no model call where the host allows that.
	Halt bool
	// Final means that nothing may keep the agent working after this Stop, not even the host's own goal.
	Final bool
	// Deny refuses a Tool call, with this reason.
	Deny string
}

// TypedCommand splits text that starts with one of the sigils and the name of a command that the hook
// answers, with or without a plugin's prefix. The name is empty for any other text.
func TypedCommand(text, sigils string) (name, args string) {
	word := strings.TrimLeftFunc(text, unicode.IsSpace)
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, args = word[:end], strings.TrimSpace(word[end:])
	}
	if word == "" || !strings.Contains(sigils, word[:1]) {
		return "", ""
	}
	name = OwnCommand(word[1:])
	if name == "" {
		return "", ""
	}
	return name, args
}

// OwnCommand returns which of our commands name is, with or without a plugin's prefix.
func OwnCommand(name string) string {
	name = name[strings.LastIndexByte(name, ':')+1:]
	if name == LoopCommand || name == CancelCommand {
		return name
	}
	return ""
}
