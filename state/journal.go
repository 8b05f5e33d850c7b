package state

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

func journalName(loopID string) string { return path.Join(ownFolder, loopID, "journal.jsonl") }
func archiveName(loopID string) string { return path.Join(ownFolder, loopID, stateName) }

func (s *Store) archivePath(loopID string) string {
	return filepath.Join(s.folder(), archiveName(loopID))
}

// Journal returns one record for each of a loop's passes. A record is written just before its pass is
// counted, so a kill can leave one that is torn, repeated or never counted. Those are left out.
func (s *Store) Journal(state loop.State) ([]loop.Record, error) {
	return s.lastRecords(state, state.Pass)
}

// Recent returns the records of a loop's last few passes, in time that does not grow with the journal.
func (s *Store) Recent(state loop.State, count int) []loop.Record {
	records, _ := s.lastRecords(state, count)
	return records
}

func (s *Store) lastRecords(state loop.State, count int) ([]loop.Record, error) {
	var records []loop.Record
	err := s.scanOwn(journalName(state.ID), func(file *os.File, size int64) error {
		before := state.Pass + 1
		return lastLine(file, size, func(line []byte) bool {
			var record loop.Record
			if json.Unmarshal(line, &record) == nil && record.Pass > 0 && record.Pass < before {
				records = append(records, state.Work.WithItem(record))
				before = record.Pass
			}
			return len(records) >= count
		})
	})
	if err = ignore(err, fs.ErrNotExist); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", filepath.Join(s.folder(), journalName(state.ID)), disk.Cause(err))
	}
	slices.Reverse(records)
	return records, nil
}

// archive keeps a loop's last state beside its journal, in the state file's own format.
func archive(root *os.Root, base []byte, state loop.State) error {
	if state.Status.Active() {
		state.Stop(loop.Cancelled, loop.Replaced, loop.ReplacedReason, state.Clock.Updated)
	}
	state.Found = loop.Found{}
	text, err := render(base, state)
	if err != nil {
		return err
	}
	if err := writeSynced(root, archiveName(state.ID)+".tmp", text, privateFile); err != nil {
		return err
	}
	return root.Rename(archiveName(state.ID)+".tmp", archiveName(state.ID))
}

// Archived lists the ids of the project's earlier loops, oldest first.
func (s *Store) Archived() []string {
	entries, _ := os.ReadDir(filepath.Join(s.folder(), ownFolder))
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && disk.Exists(s.archivePath(entry.Name())) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Earlier returns an archived loop.
func (s *Store) Earlier(loopID string) (loop.State, error) {
	var state *loop.State
	raw, err := s.readOwn(archiveName(loopID))
	file := stateFile{raw: raw}
	if err == nil {
		err = file.parse()
	}
	if err == nil {
		state, err = file.record()
	}
	if err == nil && state == nil {
		err = fs.ErrInvalid
	}
	if err != nil {
		return loop.State{}, fmt.Errorf("cannot read %s: %w", s.archivePath(loopID), disk.Cause(err))
	}
	return *state, nil
}
