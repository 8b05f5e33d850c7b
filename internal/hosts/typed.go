package hosts

import (
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// TypedForm is how the user types one of our commands in a host.
func TypedForm(hostName, command string) string {
	if named, ok := Named(hostName); ok {
		return named.Traits().Sigil + command
	}
	return "/" + command
}

// ResumeCommand is what the user types to carry on with a loop.
func ResumeCommand(s loop.State) string {
	if s.Owner.Runner {
		return "ralph-loop run --resume" + s.Words().LoopFlag
	}
	return TypedForm(s.Owner.Host, host.LoopCommand) + " --resume"
}
