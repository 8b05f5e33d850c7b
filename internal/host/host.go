// Package host is the contract that every agent host meets, and the parts that hosts share. Each folder
// below it holds all that we know of one host, and package hosts lists them. None holds a rule of the loop.
package host

import (
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// Spec is all that we know of one host. Every hook call builds each host's, so that must do no work.
type Spec struct {
	// Host answers the host's hooks.
	Host
	// Wrote recognises the host's payloads. It is nil if they have nothing of their own.
	Wrote func(payload gjson.Result) bool
	// Borrows names another host whose hooks this one runs too.
	Borrows string
	// Sandboxed, if set, says how to let this hook see a folder, if it runs in the host's sandbox. Anywhere else
	// that is empty.
	Sandboxed func() (fix string)
	Variables Variables
	Versions  Versions
	Headless  Headless
	// Install describes what the host needs at a place. It changes nothing.
	Install func(Place) Installation
	// Doctor looks for what would stop a loop in a host that has us installed.
	Doctor func(Checkup)
	// Marketplace, if set, finds the registrations that the host made by itself.
	Marketplace func(Checkup) []Setup
	// SampleStop is a stop's payload, less its session and folder, with which the doctor tries the hook.
	SampleStop string
	// BlockCap is the default of Pass.BlockCap, for a host where the variable CapVariable can lift it.
	BlockCap    int
	CapVariable string
}

// Versions say which releases of a program will do.
type Versions struct {
	// Tried is the oldest in which the tests have passed.
	Tried string
	// Needed, where it is known, is the oldest that can work, and Lack says what is wrong with those before it.
	Needed, Lack string
}

// RunVariable is set, to the project's root, for the agents that `ralph-loop run` starts.
const RunVariable = "RALPH_LOOP_RUN"

// WorkerVariable has a parallel worker's number, from 1.
const WorkerVariable = "RALPH_WORKER"

// Variables name what a host puts in the environment. The agents that we start inherit none of them.
type Variables struct {
	// Marker is set in every shell of its agent's. Without it, the agent is taken for the user.
	Marker string
	// Session and Project are what that shell is told of the conversation and its folder, if anything.
	Session, Project string
	// Others also belong to one session. One that ends in * is a prefix.
	Others []string
	// KeptPrefix is for a host that may pass on to its hooks only the variables that start with it.
	KeptPrefix string
}

// Host translates between one agent program's hooks and the loop.
type Host interface {
	Traits() Traits
	// Parse reads a payload that is known to be one valid JSON object. It opens no file except for a
	// Command or a subagent, because it runs on every turn, loop or no loop.
	Parse(payload []byte) Event
	// Render returns what to print for an event. An empty Answer prints nothing.
	Render(Event, Answer) []byte
	// Inspect reads what the payload of a Stop leaves out. since is the Pass.Position of the stop
	// before, or empty. Its time and memory do not grow with the transcript.
	Inspect(stop Event, since string) Pass
	// Meter returns what was used after cursor, subagents included, and the cursor for the next call.
	// With an empty cursor it counts from the time given.
	Meter(event Event, cursor string, from time.Time) (loop.Usage, string, error)
}

// Traits are a host's fixed facts.
type Traits struct {
	// Name is the value of --host, and Title the name that people know.
	Name, Title string
	// Sigil starts a command: "/" or "$".
	Sigil string
	// Room is the size in bytes of the longest continuation that arrives whole, and FirstRoom the
	// same for Answer.Context.
	Room, FirstRoom int
	// Tokens, Cost and ToolCalls say what Meter can measure in time to stop a loop.
	Tokens, Cost, ToolCalls bool
	// Unmetered says why tokens and cost cannot be, where that is not because they come too late.
	Unmetered string
	// PassLabel is what its terminal UI shows above each continuation, if that reads like a fault.
	PassLabel string
	// Goal names the host's own way to keep an agent working, if it has one that no hook can end.
	Goal string
	// Withheld names the variables that it keeps from its hooks, and so from the checks and the reviewer.
	Withheld string
	// Holds means that the host queues what the user types during a loop. See Pass.Held.
	Holds bool
	// Stamps means that each payload has the time of its event, so two that are alike are one event.
	Stamps bool
}
