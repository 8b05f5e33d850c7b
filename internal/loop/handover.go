package loop

// Handover is what came of running a completion's checks on the branch's commits, without what lies beside them.
type Handover struct {
	// Files are those that the commits lack, or have otherwise.
	Files []string
	// Failed is the check that fails for want of them. Users means that only the user may commit them.
	Failed *Check
	Users  bool
	// Obstacle says why the checks could not be run there.
	Obstacle string
}

// weigh keeps the loop from completing. Its items stay done, since their commits are made.
func (h Handover) weigh(j *Judgement) {
	lacking := "the branch's commits, which lack the changes to " + List(h.Files)
	switch {
	case h.Obstacle != "":
		j.doubts = append(j.doubts, doubtOf(Notice{Kind: CommitsUntried, Files: h.Files, Detail: h.Obstacle}))
	case h.Failed == nil:
	case h.Users:
		j.stuck = objection{why: "`" + h.Failed.Command + "` fails on " + lacking + ". Only you can commit those"}
		j.fail(j.stuck)
	default:
		j.fail(objection{why: "`" + h.Failed.Command + "` fails on " + lacking, check: h.Failed.Command})
		j.failures = append(j.failures, *h.Failed)
		j.notices = append(j.notices, Notice{
			Kind: CommitsFail, Command: h.Failed.Command, Files: h.Files, Failed: []string{h.Failed.Command},
		})
	}
}
