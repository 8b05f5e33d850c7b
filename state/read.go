package state

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// maxRereads is how often a reader starts over because writers overtook it between the file and the pin.
const maxRereads = 50

// reading is the state file and the pin, and the loop that they add up to.
type reading struct {
	file  *stateFile
	pin   *pin
	state loop.State
	// unconverted says why the loop is still stored in an earlier format, in which it can be read but not changed.
	unconverted error
}

// Read returns the project's loop as the user should see it. Its Status is loop.None if there is none.
func (s *Store) Read() (loop.State, error) {
	state, err := s.Peek()
	if err != nil || state.Forgotten() {
		return loop.State{Status: loop.None}, err
	}
	return s.Vet(state, time.Time{}), nil
}

// Peek is Read without Vet, so it starts no process. It takes no lock.
func (s *Store) Peek() (loop.State, error) {
	r, err := s.read()
	if err != nil {
		return loop.State{Status: loop.None}, err
	}
	return r.state, nil
}

func (s *Store) read() (*reading, error) {
	if s.last != nil && s.current(s.last) {
		return s.last, nil
	}
	r, err := s.readSteadily()
	if err != nil || s.outdated(r) == nil {
		return r, err
	}
	obstacle := s.convert()
	if r, err = s.readSteadily(); err == nil && obstacle != nil && s.outdated(r) != nil {
		r.unconverted = obstacle
	}
	return r, err
}

func (s *Store) readSteadily() (*reading, error) {
	s.last = nil
	if err := s.checkFolder(); err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		if r, err := s.readBoth(); !errors.Is(err, errRewritten) || try == maxRereads {
			return r, err
		}
	}
}

func (s *Store) readBoth() (*reading, error) {
	// Writers put the pin first, so in this order the pin is never the older of the two.
	file, err := s.readStateFile()
	if err != nil {
		return nil, err
	}
	pinned, err := s.pinFile().read()
	if err != nil {
		return nil, err
	}
	r := &reading{file: file, pin: pinned}
	if r.state, err = s.reconcile(file, pinned); err != nil {
		return nil, s.unreadable(err)
	}
	if file != nil {
		r.state.Found.Written = file.info.ModTime()
		if successor := r.state.Found.Successor; successor != nil {
			successor.Found.Written = file.info.ModTime()
		}
	}
	if r.state.Status.Active() && r.state.Owner.Runner && !s.isHeld(runnerLock) {
		r.state = r.state.StoppedUnseen(loop.Paused, loop.Interrupted, "its runner was killed")
	}
	s.last = r
	return r, nil
}

// reconcile works out the loop from the file, which anyone may have rewritten, and the pin.
func (s *Store) reconcile(file *stateFile, pinned *pin) (loop.State, error) {
	switch {
	case file == nil && (pinned == nil || s.startCutShort(pinned)):
		return loop.State{Status: loop.None}, nil
	case file == nil && pinned.Loop.Status.Active() && s.rewritten(nil):
		return loop.State{}, errRewritten
	case file == nil:
		return deleted(pinned.Loop), nil
	case pinned == nil:
		state, err := s.fromFile(file)
		if state.Found.Fresh && state.Status.Active() && disk.Exists(filepath.Join(s.folder(), pinnedMark)) {
			const reason = "its pinned terms are lost, and the state file no longer has them"
			state = state.StoppedUnseen(loop.Paused, loop.Untrusted, reason)
		}
		return state, err
	case pinned.Before == file.stamp(), pinned.After == Hash(file.raw):
		return pinned.Loop, nil
	case s.rewritten(file):
		// A file from several writes ago would pass for an edit.
		return loop.State{}, errRewritten
	}

	known := pinned.Loop
	// With the pin in hand, a damaged record in the file is no loss.
	inFile, _ := file.record()
	same := inFile != nil && inFile.ID == known.ID
	if !same {
		inFile = nil
	}
	if !same && (known.Status.Active() || known.Status == loop.Paused) {
		// Git overwrites an ignored file without asking, on a pull, a stash or a checkout. That is nobody's edit.
		if blob, committed := s.committed(); committed && blob != "" {
			return known, nil
		}
	}
	if known.Status.Active() {
		return s.editedWhileRunning(known, file, inFile), nil
	}
	// An old copy, as `git checkout` brings back, revives nothing. Nor does an edit undo a pause of pinned terms.
	if same && (!file.active || inFile.Status != known.Status || known.Pinned && known.Status == loop.Paused) {
		return withEdits(known, file, inFile), nil
	}
	successor, err := s.fromFile(file)
	return known.OverwrittenBy(successor), err
}

func (s *Store) editedWhileRunning(known loop.State, file *stateFile, inFile *loop.State) loop.State {
	state := withEdits(known, file, inFile)
	if !file.active || file.own.Exists() {
		return state
	}
	successor, err := s.handWritten(file)
	if err != nil {
		return state
	}
	if replaced := known.OverwrittenBy(successor); !replaced.Status.Active() {
		return replaced
	}
	state.Found.Successor = &successor
	return state
}

// deleted is a loop of which only the pin is left.
func deleted(state loop.State) loop.State {
	switch {
	case state.Status.Active():
		state = state.StoppedUnseen(loop.Cancelled, loop.FileDeleted, loop.FileDeletedReason)
	case state.Status == loop.Paused:
		state.Status, state.Cause, state.Reason = loop.Cancelled, loop.FileDeleted, loop.FileDeletedReason
		state.Unannounced, state.Found.DeletedInPause = false, true
	}
	state.Found.Deleted = true
	return state
}

// startCutShort reports whether a kill came between a project's first pin and its first state file.
func (s *Store) startCutShort(pinned *pin) bool {
	return pinned.Before == "" && disk.Exists(filepath.Join(s.folder(), temporaryName))
}

// fromFile reads a loop that has no pin.
func (s *Store) fromFile(file *stateFile) (loop.State, error) {
	inFile, err := file.record()
	if err != nil {
		return loop.State{}, err
	}
	if inFile == nil || file.active && !inFile.Status.Active() && (inFile.Status != loop.Paused || !inFile.Pinned) {
		return s.handWritten(file)
	}
	state := withEdits(*inFile, file, nil)
	state.Found.Unpinned = true
	if !state.Pinned {
		state.Terms.TaskFile = ""
	}
	switch {
	case !state.Status.Active():
	case disk.Exists(s.archivePath(state.ID)):
		state = state.StoppedUnseen(loop.Paused, loop.Untrusted, "the file is an old copy of a loop that has ended")
	case state.Pinned:
		const reason = "its pinned terms are lost, as happens when a project is moved or copied"
		state = state.StoppedUnseen(loop.Paused, loop.Untrusted, reason)
	}
	return state, nil
}

// handWritten reads a loop from the six fields alone.
func (s *Store) handWritten(file *stateFile) (loop.State, error) {
	if file.unfit != nil {
		return loop.State{}, file.unfit
	}
	limit := loop.DefaultLimit
	if file.limit != nil {
		limit = *file.limit
	}
	terms := loop.Terms{Queue: s.prdNamed(file)}
	written := file.info.ModTime()
	if now := time.Now(); written.After(now) {
		written = now
	}
	state := withEdits(loop.New(terms, loop.Limit{Max: limit, First: limit}, written), file, nil)
	state.Unannounced, state.Found.Unrecorded, state.Found.Fresh = false, false, true
	return state, nil
}

// prdNamed returns the PRD that a hand-written loop works through, or nil.
func (s *Store) prdNamed(file *stateFile) *loop.QueueSource {
	if file.promise != loop.PRDPromise || !strings.Contains(file.prompt, "prd.json") {
		return nil
	}
	isBreak := func(r rune) bool { return strings.ContainsRune(" \t\r\n`'\"()[]<>@*,;:", r) }
	for word := range strings.FieldsFuncSeq(file.prompt, isBreak) {
		name := filepath.Clean(strings.TrimRight(word, ".!?"))
		if relative, err := filepath.Rel(s.Root, name); err == nil {
			name = relative
		}
		if filepath.Base(name) == "prd.json" && filepath.IsLocal(name) && disk.Exists(filepath.Join(s.Root, name)) {
			return &loop.QueueSource{File: filepath.ToSlash(name), PRD: true}
		}
	}
	if disk.Exists(filepath.Join(s.Root, "prd.json")) {
		return &loop.QueueSource{File: "prd.json", PRD: true}
	}
	return nil
}

// withEdits applies the edits that the file may make to a loop, and notes those that need approval.
// inFile is the file's copy of the same loop's record, or nil.
func withEdits(state loop.State, file *stateFile, inFile *loop.State) loop.State {
	state.Pass = max(state.Pass, file.passes)
	if file.limit != nil {
		state.Limit.Request(*file.limit)
	}
	edited := state.Terms
	if inFile != nil && state.Pinned {
		edited = inFile.Terms
	}
	edited.Task, edited.Promise = cmp.Or(file.prompt, state.Terms.Task), file.promise
	if !state.Pinned {
		edited.PromiseOnly = file.promiseWritten
		state.Terms = edited
		state.Owner.Session = cmp.Or(file.session, state.Owner.Session)
	}
	if file.verifyScript != "" && !slices.Contains(edited.Until, file.verifyScript) {
		edited.Until = append(slices.Clip(edited.Until), file.verifyScript)
	}
	if !edited.SameAs(state.Terms) {
		state.Found.Edited = &edited
	}

	cancelledInPause := state.Status == loop.Paused && inFile != nil && inFile.Status == loop.Cancelled
	if file.active || !state.Status.Active() && !cancelledInPause {
		return state
	}
	// A sandboxed shell can stop a loop in the file and not in the pin.
	if inFile != nil && (inFile.Status == loop.Paused || inFile.Status == loop.Cancelled) {
		return state.StoppedUnseen(inFile.Status, cmp.Or(inFile.Cause, loop.Requested), inFile.Reason)
	}
	return state.StoppedUnseen(loop.Cancelled, loop.Requested, `"active" is false in its state file`)
}
