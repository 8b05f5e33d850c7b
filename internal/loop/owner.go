package loop

// Owner is the conversation or runner that drives a loop.
type Owner struct {
	Session string `json:"session,omitempty"`
	Host    string `json:"host,omitempty"`
	Turn    string `json:"turn,omitempty"`
	// Engaged means that the owner is at work on the loop, so a new turn there is an interruption.
	Engaged bool `json:"engaged,omitempty"`
	// Witness is the session that was seen at work on a loop before any had claimed it.
	Witness string `json:"witness,omitempty"`
	// Gone means that the conversation was cleared or quit.
	Gone bool `json:"gone,omitempty"`
	// Runner means that `ralph-loop run` drives the loop.
	Runner bool `json:"runner,omitempty"`
	// Parallel means that its agents work in forks, and the project's own files stay the user's.
	Parallel bool `json:"parallel,omitempty"`
	// Position is the host's place in its transcript.
	Position string `json:"position,omitempty"`
	// Blocks counts the continuations in a row since the last tool call.
	Blocks int `json:"blocks,omitempty"`
	// Via names the hook registration that handled the last event, and Event is that event's hash.
	Via   string `json:"via,omitempty"`
	Event string `json:"event,omitempty"`
}

// Nobody reports whether the loop waits for a session to take it.
func (o Owner) Nobody() bool { return o.Session == "" && !o.Runner }

// Is reports whether a session is the owner.
func (o Owner) Is(session string) bool { return o.Session == session && !o.Runner }

// Repeats reports whether other brings the event that was handled last, through a second registration.
func (o Owner) Repeats(other Owner) bool {
	return o.Event != "" && o.Event == other.Event && o.Via != other.Via
}
