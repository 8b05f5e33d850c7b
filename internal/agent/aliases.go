package agent

import "ralph-loop/internal/host"

type (
	// Pass is one start of the agent.
	Pass = host.Request
	// Conversation lets a pass continue an earlier one.
	Conversation = host.Conversation
	// Progress is how far a pass has come.
	Progress = host.Progress
	// Result is how a pass came out.
	Result = host.Result
	// Failure is a pass that did not end with a reply.
	Failure = host.Failure
	// Kind is what went wrong with it.
	Kind = host.FailureKind
)

// The kinds of failure.
const (
	RateLimit = host.RateLimit
	Outage    = host.Outage
	Refusal   = host.Refusal
	Login     = host.Login
	Billing   = host.Billing
	NoStart   = host.NoStart
	Crash     = host.Crash
	Idle      = host.Idle
	Overtime  = host.Overtime
)
