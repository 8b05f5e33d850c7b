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
		j.doubts = append(j.doubts, recheck.doubt("it is not known whether the checks' own files were changed: "+
			recheck.Obstacle))
	case recheck.Obstacle != "" && len(recheck.Files) > 0:
		j.doubts = append(j.doubts, recheck.doubt("the checks' own files were changed ("+files+"), "+
			"and the checks could not be run as they were: "+recheck.Obstacle))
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
	default:
		text := "`" + recheck.Failed.Command + "` fails with these files as they were: " + files
		if history.Reason != "" || !j.Evidence.NoAgent {
			text += ". The agent's reason: " + cmp.Or(history.Reason, "none")
		}
		j.doubts = append(j.doubts, recheck.doubt(text))
	}
}

func (recheck Recheck) doubt(text string) Doubt {
	doubt := Doubt{Text: text, Files: recheck.Files, Base: recheck.Base}
	if recheck.Failed != nil {
		doubt.Command = recheck.Failed.Command
	}
	return doubt
}
