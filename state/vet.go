package state

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

const (
	gitTimeout = 20 * time.Second
	// startedName lists the hashes of the hand-written files that have started a loop here. The
	// same is noted beside the pins, since either place can be lost.
	startedName = ownFolder + "/started"
)

// Vet pauses a loop that no session may take up unasked: one that came with the repository, or has
// waited too long. sessionBegan is when the asking session started, if that is known.
func (s *Store) Vet(state loop.State, sessionBegan time.Time) loop.State {
	var facts loop.FileFacts
	if state.OnlyInFile() {
		facts = s.FileFacts()
	}
	return state.Vetted(facts, sessionBegan, time.Now())
}

// FileFacts asks git where the state file came from, as it was last read.
func (s *Store) FileFacts() loop.FileFacts {
	if s.last == nil || s.last.file == nil {
		return loop.FileFacts{}
	}
	facts := loop.FileFacts{Active: s.last.file.active}
	if blob, committed := s.committed(); committed {
		facts.Cloned = !s.committedHere(blob)
		facts.Reused = !facts.Cloned && s.startedBefore()
	}
	return facts
}

const gitPath = "./" + folderName + "/" + stateName

// committed reports whether the state file is the one in HEAD. blob is its hash, if git could tell.
func (s *Store) committed() (blob string, committed bool) {
	top := topOf(s.Root)
	if top == "" {
		return "", false
	}
	blob, err := s.git("rev-parse", "--quiet", "--verify", "HEAD:"+gitPath)
	if git.SaidNo(err) {
		return "", false
	}
	if err != nil {
		// Without a git that answers, a tracked file has to count as someone else's.
		index, _ := os.ReadFile(filepath.Join(top, ".git", "index"))
		return "", bytes.Contains(index, []byte(gitPath[2:]))
	}
	// A checkout may have changed its line ends, and a commit may have kept them.
	filtered, _ := s.git("hash-object", "--", gitPath)
	verbatim, _ := s.git("hash-object", "--no-filters", "--", gitPath)
	return blob, blob == filtered || blob == verbatim
}

// committedHere reports whether the commit that brought this version of the file was made in this checkout.
func (s *Store) committedHere(blob string) bool {
	commit, _ := s.git("rev-list", "-1", "HEAD", "--", gitPath)
	reflog, _ := s.git("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	entries := strings.Split(reflog, "\n")
	for i, entry := range entries {
		if !strings.HasPrefix(entry, commit+" commit") || commit == "" {
			continue
		}
		if !strings.HasPrefix(entry, commit+" commit (amend)") || i+1 == len(entries) {
			return true
		}
		// Amending a commit does not make its files ours, so the question passes to the one before.
		commit, _, _ = strings.Cut(entries[i+1], " ")
		if before, _ := s.git("rev-parse", "--quiet", "--verify", commit+":"+gitPath); before != blob {
			return true
		}
	}
	return false
}

func (s *Store) git(arguments ...string) (string, error) {
	return git.Command{Dir: s.Root, Timeout: gitTimeout}.Run(arguments...)
}

func (s *Store) startedBefore() bool {
	started, _ := s.readOwn(startedName)
	line := startedLine(s.last.file)
	return bytes.Contains(started, []byte(line)) || s.noted(startedNotes, line)
}

func startedLine(file *stateFile) string {
	return "started " + Hash(bytes.ReplaceAll(file.raw, []byte("\r"), nil))
}
