package judge

import (
	"context"
	"maps"

	"ralph-loop/internal/assignment"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/suite"
)

// showWork finds out whether the checks show the claimed work, by running them on the source as it was.
func (p *Pass) showWork(ctx context.Context, claimed loop.Claim) (loop.Proof, error) {
	questions := p.Questions()
	if len(questions) == 0 {
		return loop.Shown{}, nil
	}
	claim, untouched, err := p.sinceWorkBegan()
	if err != nil {
		return untried(questions, err), nil
	}
	// Results from before say nothing once the checks were changed, or somebody else has had the files.
	trusted := untouched && claimed.Recheck.Failed == nil && claimed.Recheck.Obstacle == ""
	return answer(ctx, claim, questions, trusted), nil
}

func answer(ctx context.Context, claim suite.Claim, questions []loop.Question, trustsBefore bool) loop.Shown {
	shown := loop.Shown{Answers: map[string]loop.Basis{}}
	for _, q := range questions {
		if !trustsBefore {
			q.Before = nil
		}
		basis, err := suite.Show(ctx, claim, q)
		if err != nil {
			basis, shown.Untried = notTried(err), true
		}
		shown.Answers[q.Key] = basis
	}
	return shown
}

func untried(questions []loop.Question, err error) loop.Shown {
	shown := loop.Shown{Answers: map[string]loop.Basis{}, Untried: true}
	for _, q := range questions {
		shown.Answers[q.Key] = notTried(err)
	}
	return shown
}

func notTried(err error) loop.Basis {
	return loop.NothingShown("the old source could not be tried: " + loop.AsReason(err))
}

// sinceWorkBegan is the work in hand. untouched means that nobody but the agent has changed a file since it began.
func (p *Pass) sinceWorkBegan() (claim suite.Claim, untouched bool, err error) {
	store, s, base := p.Store, p.began, p.began.WorkStart()
	claim = suite.Claim{Root: store.Root, MayEdit: s.Terms.MayEdit, Holds: s.Checks().Bears}
	if base.Name == "" {
		ownFiles := suite.Pin(store.Root, s.Commands(), s.Terms.MayEdit)
		worked := p.Evidence.Checkpoint.Tree != s.Progress.Original.Tree
		sameChecks := s.Checks().HeldToOriginal() && maps.Equal(ownFiles, s.Progress.OwnFiles)
		return claim, worked && s.Resumes == 0 && sameChecks, nil
	}
	claim, from, err := p.workSince(base, "old-source")
	claim.Changes = withoutFiles(claim.Changes, assignment.Files(store.Root, s))
	return claim, from.Tree == base.Tree, err
}
