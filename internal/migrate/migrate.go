// Package migrate converts what releases 0.1.0 and 0.2.0 stored, which is format 1, to format 2.
// No other package knows what they stored.
package migrate

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

// newFormat is the one that this package converts to.
const newFormat = 2

// Project says where one project's data is.
type Project struct {
	// Root is the project's folder, and Folder its .loophaus.
	Root, Folder string
	// Pins is the path of its pin file without the extension, and empty if there is no place for one.
	// FoundPins is where that file is now.
	Pins, FoundPins string
}

// conversion is a project on its way to the new format.
type conversion struct {
	Project
	// stored is the loop's record as it was, and State what it becomes.
	stored gjson.Result
	loop.State
	// renamed has the items whose keys change.
	renamed renaming
	// rejected has the passes whose merge was taken back.
	rejected map[int]bool
	// heads has the commit that each of the first release's passes began at, or one before it.
	heads map[int]string
	// atRest means that the loop stopped at the end of a pass.
	atRest bool
}

// step is one part of a conversion. It can be repeated, whether or not later steps have run.
type step struct {
	what string
	run  func(*conversion) error
}

func steps() []step {
	return []step{
		{"pins", (*conversion).movePins},
		{"logs", (*conversion).tightenModes},
		{"score", (*conversion).convertScore},
		{"items", (*conversion).convertItems},
		{"checkpoints", (*conversion).convertCheckpoints},
		{"timeline", (*conversion).convertTimeline},
		{"journal", (*conversion).convertJournal},
		{"run options", (*conversion).convertRunOptions},
		{"parallel work", (*conversion).convertWorkLog},
	}
}

// Convert takes the record of a project's loop, converts all that is kept beside it, and returns the new record.
// The caller holds the lock. Storing that record commits the conversion; until then it is done anew at each call.
func (p Project) Convert(record []byte) (loop.State, error) { return p.convert(record, steps()) }

func (p Project) convert(record []byte, steps []step) (loop.State, error) {
	c := conversion{Project: p, stored: gjson.ParseBytes(record)}
	c.atRest = c.stored.Get("progress.atRest").Bool()
	if err := json.Unmarshal(record, &c.State); err != nil {
		return loop.State{}, err
	}
	Sentences(record, &c.State)
	for _, step := range steps {
		if err := step.run(&c); err != nil {
			return loop.State{}, fmt.Errorf("cannot convert the %s of an earlier release: %w", step.what, err)
		}
	}
	return c.State, nil
}
