// Package host translates between the agent hosts and the loop: a payload in, an answer out, and a
// reader for each host's transcript. It holds no rules.
package host

import (
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
)

type (
	// Host is one agent program.
	Host = host.Host
	// Traits are a host's fixed facts.
	Traits = host.Traits
	// Event is a payload in the loop's terms.
	Event = host.Event
	// Kind is what an event means to the loop.
	Kind = host.Kind
	// Pass is what a host knows about the pass that has just ended.
	Pass = host.Pass
	// Background is a command that the agent left running, or the host's news that one has ended.
	Background = loop.Background
	// Usage is what Host.Meter counts: tokens, cost and tool calls.
	Usage = loop.Usage
	// Answer is the loop's reply to an event.
	Answer = host.Answer
	// Stream splits a host's live output into lines, in bounded memory.
	Stream = host.Stream
)

// The kinds of event.
const (
	Ignored   = host.Ignored   // a subagent's stop, our own continuation, or an event that we do not use
	Stop      = host.Stop      // the main agent ends its turn
	Command   = host.Command   // the user types one of our commands
	Prompt    = host.Prompt    // the user says anything else
	Wake      = host.Wake      // the host starts a turn by itself
	Tool      = host.Tool      // a tool call is about to run
	Interrupt = host.Interrupt // a turn ends with no Stop
	Opened    = host.Opened    // a conversation starts or is reopened
	Compacted = host.Compacted // its history was just summarised
	Closed    = host.Closed    // it is cleared or quit

	Continuing = host.Continuing // our own continuation is on its way to the model
)

// The commands that a user can type.
const (
	LoopCommand   = host.LoopCommand
	CancelCommand = host.CancelCommand
	PlanCommand   = host.PlanCommand
)

// Names lists the values of --host.
func Names() []string { return hosts.Names() }

// Named returns the host that --host calls name.
func Named(name string) (Host, bool) {
	spec, known := hosts.Named(name)
	return spec.Host, known
}

// Detect returns the host that wrote a payload, for a hook that was installed without --host.
func Detect(payload []byte) Host { return hosts.Detect(payload).Host }

// Began returns when an event's conversation started, or zero if that cannot be told.
func Began(event Event) time.Time { return host.Began(event) }

// TypedCommand splits text that starts with one of the sigils and the name of a command that the hook
// answers. The name is empty for any other text.
func TypedCommand(text, sigils string) (name, args string) { return host.TypedCommand(text, sigils) }
