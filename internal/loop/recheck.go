package loop

import (
	"cmp"
	"strings"
)

// Recheck is what came of running a claim's checks again, with their own files as they were.
type Recheck struct {
	// Files are the checks' own files that differ and bear on the outcome.
	Files []string
	// Failed is the check that fails with them as they were, if one does.
	Failed *Check
	// Obstacle says why the checks could not be run aside even with the present files. It accuses nobody, and
	// is a doubt only if there are Files: old tests or scripts that were edited.
	Obstacle string
	// Written are the own files of a check that had none at the start: the agent wrote the check.
	Written []string
	// Base has the files as they were. Inherited means that an earlier item changed them, and this one did not.
	Base      Checkpoint
	Inherited bool
	// PutRight has the open doubts whose checks now pass as they were.
	PutRight []Doubt
}

// UnknownFiles stands for the Files of a claim that could not be compared with its start.
const UnknownFiles = "which ones is not known"

// weigh refuses, once, a claim that holds only because the checks were changed.
func (recheck Recheck) weigh(j *Judgement) {
	j.recheck = recheck
	history, files := &j.history, List(recheck.Files)
	if history.Reason == "" && recheck.Inherited {
		history.Reason = strings.Join(j.state.Progress.Reasons, "; ")
	}
	if len(recheck.Written) > 0 {
		j.notices = append(j.notices, Notice{Kind: ChecksWritten, Files: recheck.Written})
	}
	switch {
	case files == UnknownFiles:
		j.doubts = append(j.doubts, recheck.doubt(ChecksUnknown, recheck.Obstacle))
	case recheck.Obstacle != "" && len(recheck.Files) > 0:
		j.doubts = append(j.doubts, recheck.doubt(OldChecksUntried, recheck.Obstacle))
	case recheck.Failed == nil:
	case history.Reason == "" && !history.RefusedForChecks && j.canSparePass():
		history.RefusedForChecks, j.refusedOnce = true, true
		who := "you"
		if recheck.Inherited {
			who = "an earlier item"
		}
		why := "`" + recheck.Failed.Command + "` passes only because " + who + " changed " + files
		j.objection = &objection{why: why}
		j.failures = append(j.failures, *recheck.Failed)
		j.notices = append(j.notices, Notice{Kind: ChecksChanged, Files: recheck.Files})
	case history.Reason == "" && j.Evidence.NoAgent:
		j.doubts = append(j.doubts, recheck.doubt(OldChecksFail, ""))
	default:
		j.doubts = append(j.doubts, recheck.doubt(ChangeDefended, cmp.Or(history.Reason, "none")))
	}
}

func (recheck Recheck) doubt(kind Kind, detail string) Doubt {
	command := cmp.Or(recheck.Failed, &Check{}).Command
	doubt := doubtOf(Notice{Kind: kind, Command: command, Files: recheck.Files, Detail: detail})
	doubt.Command, doubt.Files, doubt.Base = command, recheck.Files, recheck.Base
	return doubt
}
