package loop

import "time"

// claimWindow is how long a loop that nobody owns waits for a session.
const claimWindow = time.Hour

// Asker is who wants to know which loop is theirs.
type Asker struct {
	Session, Turn string
	// Command means that someone typed a command, and it is no event. That means their own loop, or else the nearest.
	Command bool
	// Began is when the session started, if that is known.
	Began, Now time.Time
}

// Nearby is the loop of one project around the asker.
type Nearby struct {
	State      State
	Unreadable bool
	// File and Told need to be filled in only if State.NeedsVetting.
	File FileFacts
	// Told means that the asker has been offered the state file as it is now.
	Told bool
}

// FileFacts say where a state file came from.
type FileFacts struct {
	// Active is what it says itself.
	Active bool
	// Cloned means that it came with the repository, and Reused that it was committed here and has run before.
	Cloned, Reused bool
}

// AskerRole is what the asker may do about a loop.
type AskerRole int

// The roles.
const (
	// Stranger has no loop, or only a file that is none of their business.
	Stranger AskerRole = iota
	// Onlooker is beside a loop that has stopped or is someone else's, and may need to be told so.
	Onlooker
	// Invited may resume a loop that no session may take unasked.
	Invited
	// Claimant takes the loop by stopping: it is nobody's, or so far only a file.
	Claimant
	// Driver ends a pass with each stop.
	Driver
)

// Ownership is the answer of Whose.
type Ownership struct {
	// Index is the loop's among those nearby, and -1 if there is none.
	Index int
	Role  AskerRole
	// Recorded is the loop as it was read. Loop is the one that the role is about: that, paused if it may not
	// start, or else a new one that was written over it.
	Recorded, Loop State

	asker Asker
}

// Whose decides which of the loops around an asker, nearest first, is meant, and what it is to them.
func Whose(asker Asker, nearby ...Nearby) Ownership {
	o, best := Ownership{Index: -1, Recorded: State{Status: None}, asker: asker}, noLoop
	for i, near := range nearby {
		if tie := asker.tieTo(near); tie > best {
			o.Index, o.Recorded, best = i, near.State, tie
		}
	}
	o.Loop = asker.prefer(o.Recorded)
	if best == noLoop || best == unreadable {
		return o
	}
	near, s := nearby[o.Index], o.Loop
	switch {
	case !s.OnlyInFile() && s.Status.Active() && asker.owns(s):
		o.Role = Driver
	case !s.OnlyInFile() && (!s.Status.Active() || !s.Owner.Nobody()):
		o.Role = Onlooker
	case !s.Status.Active() && !s.Found.Unrecorded, near.Told:
		o.Role = Stranger
	default:
		o.Loop = s.Vetted(near.File, asker.Began, asker.Now)
		if o.Loop.Status == Paused {
			o.Role = Invited
		} else if o.Loop.Status.Active() && (s.Owner.Nobody() || asker.owns(s)) {
			o.Role = Claimant
		}
	}
	return o
}

// tie is how closely an asker is bound to a loop. Of two loops the closer tie wins, and then the nearer folder.
type tie int

const (
	noLoop tie = iota
	forgotten
	someoneElses
	ownAndStopped
	unclaimed
	unreadable
	ownFile
	ownOnRecord
	// A loop that the agent writes in a subfolder must not stand in for the one that the user started.
	ownAndPinned
)

func (a Asker) tieTo(near Nearby) tie {
	s := near.State
	running, own := s.Status.Active(), a.owns(s)
	switch {
	case near.Unreadable && a.Command:
		return someoneElses
	case near.Unreadable:
		return unreadable
	case s.Status == None:
		return noLoop
	case s.Forgotten() && !own:
		return forgotten
	case a.Command && !own:
		return someoneElses
	case running && own && s.Pinned:
		return ownAndPinned
	case running && own && !s.Found.Fresh:
		return ownOnRecord
	case running && own:
		return ownFile
	case running && s.Owner.Nobody():
		return unclaimed
	case own:
		return ownAndStopped
	}
	return someoneElses
}

func (a Asker) owns(s State) bool {
	inTerminal := a.Command && a.Session == ""
	return !inTerminal && s.Owner.Is(a.Session)
}

// prefer picks between the loop on record and one that was written over it. Another session or a new turn
// shows that the user has spoken, even if we did not hear it.
func (a Asker) prefer(s State) State {
	next := s.Found.Successor
	if next == nil || a.Command {
		return s
	}
	otherSession := s.Owner.Session != "" && !a.owns(s)
	newTurn := s.Owner.Turn != "" && a.Turn != "" && s.Owner.Turn != a.Turn
	switch {
	case !s.Status.Active() && (otherSession || newTurn):
		return *next
	case s.Status.Active() && otherSession && !s.Pinned && (next.Owner.Session == "" || a.owns(*next)):
		return *next
	}
	return s
}

// OverwrittenBy returns a loop as it stands once another has been written over its state file.
func (s State) OverwrittenBy(next State) State {
	bothOwned := s.Owner.Session != "" && next.Owner.Session != ""
	switch {
	case !s.Status.Active() && s.Spoken:
		return next
	case s.Status.Active() && !s.Pinned && bothOwned && next.Owner.Session != s.Owner.Session:
		s = s.StoppedUnseen(Cancelled, Replaced, "another session wrote its own loop over the state file")
	}
	s.Found.Successor = &next
	return s
}

// NeedsVetting reports whether Whose also has to know where the state file came from, and when the asker began.
func (s State) NeedsVetting(asker Asker) bool {
	s = asker.prefer(s)
	return s.OnlyInFile() && (s.Status.Active() || s.Found.Unrecorded) || s.Status.Active() && s.Owner.Nobody()
}

// Vetted pauses a loop that no session may take unasked: one that came with the repository, or has waited too long.
func (s State) Vetted(file FileFacts, sessionBegan, now time.Time) State {
	writtenInSession := !sessionBegan.IsZero() && s.Found.Written.After(sessionBegan)
	s.Found.Foreign = s.Found.Foreign || s.OnlyInFile() && file.Cloned
	var reason string
	switch {
	case s.Found.Foreign && file.Active:
		reason = "its state file came with the repository, which cannot start a loop"
	case !s.Status.Active():
	case s.Found.Fresh && file.Reused:
		reason = "this committed version of its state file has started a loop before"
	case s.Owner.Nobody() && now.Sub(s.Found.Written) > claimWindow && !writtenInSession:
		reason = "no session took it up within an hour"
	}
	if reason != "" {
		s.Stop(Paused, Untrusted, reason, s.Clock.Updated)
	}
	return s
}

// Mine reports whether the loop on record names the asker as its owner.
func (o Ownership) Mine() bool { return o.asker.owns(o.Recorded) }

// WorksOn reports whether the asker owns a loop, or was seen at work on one that has no owner yet.
func (o Ownership) WorksOn(s State) bool {
	return o.asker.owns(s) || s.Owner.Nobody() && s.Owner.Engaged && s.Owner.Witness == o.asker.Session
}

// OnRecord reports whether there is a loop of ours to follow between stops, and not just a file.
func (o Ownership) OnRecord() bool {
	s := o.Recorded
	// Without a home folder, a hand-written loop runs with no pin.
	return s.Status != None && !s.Found.Fresh && (!s.Found.Unpinned || !s.Pinned && s.Status.Active())
}

// Activity is what a session is doing at an event that is no stop.
type Activity int

// The activities. LosingItsTurn is an interruption, a compaction, or the session's end.
const (
	Idle Activity = iota
	Prompting
	CallingATool
	LosingItsTurn
)

// FirstPass says whether a loop should be put on record before its first stop, and whether the asker is at work on it.
// Otherwise Esc in that pass would go unnoticed, and so would stories that the agent drops from its plan.
func (o Ownership) FirstPass(activity Activity) (record, atWork bool) {
	s, asker := o.Loop, o.asker
	if o.Role != Driver && o.Role != Claimant || s.Found.Unpinned {
		return false, false
	}
	wroteIt := asker.owns(s) || !asker.Began.IsZero() && s.Found.Written.After(asker.Began)
	atWork = activity == CallingATool || activity == LosingItsTurn && s.Found.Fresh && wroteIt
	learnsTurn := o.WorksOn(s) && s.Owner.Turn == "" && asker.Turn != ""
	unreadPlan := activity == Prompting && s.Found.Fresh && s.Terms.Queue != nil
	return atWork && (!s.Owner.Engaged || learnsTurn) || unreadPlan, atWork
}
