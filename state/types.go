package state

import "ralph-loop/internal/loop"

// State is all that is known about one loop between two events.
type State = loop.State

// None is the Status of a project that has no loop.
const None = loop.None
