package loop

import "time"

// Found is what the state file shows beyond the loop's record. Package state works it out on each read, and
// only this package reads it: the rest ask Whose, or the methods here.
type Found struct {
	// Written is when the file was last written.
	Written time.Time
	// Fresh means that the loop is only a file so far, which no stop or command has adopted.
	Fresh bool
	// Foreign means that the file came with the repository.
	Foreign bool
	// Unpinned means that the loop's pinned terms are lost.
	Unpinned bool
	// Unrecorded means that the loop stopped by an edit or a kill, and nothing has recorded that yet.
	Unrecorded bool
	// Deleted means that there is no file, and only the pin remembers the loop.
	Deleted bool
	// DeletedInPause means that the deletion ended a loop that was paused.
	DeletedInPause bool
	// Edited holds the file's terms where they differ from the loop's.
	Edited *Terms
	// Successor is another loop that was written over this one, and has not taken its place.
	Successor *State
}

// The reasons of two causes for which a loop is cancelled with no word from the user.
const (
	FileDeletedReason = "its state file was deleted"
	ReplacedReason    = "it was replaced by a new loop"
)

// StoppedUnseen is a loop that stopped at some time after its last write.
func (s State) StoppedUnseen(status Status, cause Cause, reason string) State {
	s.Stop(status, cause, reason, s.Clock.Updated)
	s.Unannounced, s.Found.Unrecorded = true, true
	return s
}

// OnlyInFile reports whether no pin stands behind the loop, so that it may have come from anywhere.
func (s State) OnlyInFile() bool { return s.Found.Fresh || s.Found.Unpinned }

// NeverRan reports whether the loop has not been at work in this checkout.
func (s State) NeverRan() bool { return s.Status == None || s.Found.Fresh || s.Found.Foreign }

// Forgotten reports whether the loop's file is deleted, and its end has been recorded.
func (s State) Forgotten() bool { return s.Found.Deleted && !s.Found.Unrecorded }

// Archivable reports whether a new loop would put this one, unfinished, into the archive.
func (s State) Archivable() bool { return s.Status != None && s.Status != Complete && !s.Found.Deleted }

// EndActionsDue reports whether the loop stopped with no command of ours there to run --on-end and --notify.
func (s State) EndActionsDue() bool {
	return !s.OnlyInFile() && (s.Found.Unrecorded || s.Found.DeletedInPause)
}

// SameWriting reports whether two readings are of one writing of the state file.
func (s State) SameWriting(other State) bool { return s.Found.Written.Equal(other.Found.Written) }

// Queued returns a running loop that was written over this one and waits for its place, or nil.
func (s State) Queued() *State {
	if next := s.Found.Successor; next != nil && next.Status.Active() {
		return next
	}
	return nil
}

// Adopt gives a loop that was only a file an id of its own, for its first record. Any other keeps its id.
func (s *State) Adopt(now time.Time) {
	if s.Found.Fresh {
		s.ID = newID(now)
	}
}

// AdoptInMidPass is Adopt for a loop whose agent is at work already. It reports whether the loop was only a file.
func (s *State) AdoptInMidPass(now time.Time) bool {
	if s.Found.Fresh && s.Limit.Max > 0 && s.Pass >= s.Limit.Max {
		// Other tools count a pass when it begins, so the one under way is the last.
		s.Pass--
	}
	s.Adopt(now)
	return s.Found.Fresh
}

// ToResume is the loop that a resume means: a complete one gives way to a file that was written over it.
func (s State) ToResume() State {
	if next := s.Found.Successor; next != nil && next.Found.Fresh && s.Status == Complete {
		return *next
	}
	return s
}

// Cloned reports whether the loop came with the repository.
func (s State) Cloned() bool { return s.Found.Foreign }

// Repin lets a loop whose pins were lost run its commands again, once a resume has shown them.
func (s *State) Repin() {
	if s.Found.Unpinned && s.Pinned && !s.Found.Foreign {
		s.Allowed = s.Commands()
	}
}

// ProposedTerms are the terms as they would be if the edits in the state file were approved.
func (s State) ProposedTerms() Terms {
	if s.Found.Edited != nil {
		return *s.Found.Edited
	}
	return s.Terms
}

// ChangeTerms changes the terms in force and the proposed ones alike, so that the change is not taken for an edit.
func (s *State) ChangeTerms(change func(Terms) Terms) {
	s.Terms = change(s.Terms)
	if s.Found.Edited != nil {
		s.Found.Edited = new(change(*s.Found.Edited))
	}
}

// Quiet is how long nobody has been heard of.
func (s State) Quiet(now time.Time) time.Duration {
	if s.Found.Written.IsZero() {
		return now.Sub(s.Clock.Updated)
	}
	return max(now.Sub(s.Clock.Updated), now.Sub(s.Found.Written))
}
