package state

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/loop"
)

const (
	// claimWindow is how long a loop that nobody owns waits for a session.
	claimWindow = time.Hour
	gitTimeout  = 20 * time.Second
	// startedName lists the hashes of the hand-written files that have started a loop here.
	startedName = ownFolder + "/started"
)

// Vet pauses a loop that no session may take up unasked: one that came with the repository, or has
// waited too long. sessionBegan is when the asking session started, if that is known.
func (s *Store) Vet(state loop.State, sessionBegan time.Time) loop.State {
	found := state.Found
	pause := func(reason string) loop.State {
		state.Stop(loop.Paused, reason, state.Clock.Updated)
		return state
	}
	if (found.Fresh || found.Unpinned) && s.last != nil && s.last.file != nil {
		switch committed, here := s.provenance(); {
		case committed && !here:
			if state.Found.Foreign = true; s.last.file.active {
				return pause("its state file came with the repository, which cannot start a loop")
			}
		case committed && found.Fresh && state.Status.Active() && s.startedBefore():
			return pause("this committed version of its state file has started a loop before")
		}
	}
	whileRunning := !sessionBegan.IsZero() && found.Written.After(sessionBegan)
	if state.Status.Active() && state.Owner.Session == "" && time.Since(found.Written) > claimWindow && !whileRunning {
		return pause("no session took it up within an hour")
	}
	return state
}

// provenance reports whether the state file is the one in HEAD, and whether that commit was made in this checkout.
func (s *Store) provenance() (committed, here bool) {
	top := walkUp(s.Root, func(string) {})
	if top == "" {
		return false, false
	}
	const path = "./" + folderName + "/" + stateName
	blob, err := s.git("rev-parse", "--quiet", "--verify", "HEAD:"+path)
	if exit, ok := err.(*exec.ExitError); ok && exit.ExitCode() == 1 {
		return false, false
	}
	if err != nil {
		// Without a git that answers, a tracked file has to count as someone else's.
		index, _ := os.ReadFile(filepath.Join(top, ".git", "index"))
		return bytes.Contains(index, []byte(path[2:])), false
	}
	// A checkout may have changed its line ends, and a commit may have kept them.
	filtered, _ := s.git("hash-object", "--", path)
	if verbatim, _ := s.git("hash-object", "--no-filters", "--", path); blob != filtered && blob != verbatim {
		return false, false
	}
	commit, _ := s.git("rev-list", "-1", "HEAD", "--", path)
	reflog, _ := s.git("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	return true, commit != "" && strings.Contains("\n"+reflog, "\n"+commit+" commit")
}

func (s *Store) git(arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", arguments...)
	cmd.Dir, cmd.WaitDelay = s.Root, time.Second
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (s *Store) startedBefore() bool {
	started, _ := s.readOwn(startedName)
	return bytes.Contains(started, []byte(startedLine(s.last.file)))
}

func startedLine(file *stateFile) string {
	return "started " + Hash(bytes.ReplaceAll(file.raw, []byte("\r"), nil))
}
