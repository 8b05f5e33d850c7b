package loop

import (
	"slices"
	"strconv"
)

// Rebase takes over a new baseline, and keeps the history that came before it.
func (p *Progress) Rebase(baseline Progress) {
	p.Checks, p.Good, p.Tree = baseline.Checks, baseline.Good, baseline.Tree
	p.Green = slices.DeleteFunc(slices.Clone(baseline.Green), func(command string) bool {
		return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Command == command && c.Result == Failed })
	})
	p.Scores.Current = baseline.Scores.Current
}

// Rewind records that the user restored a checkpoint, which is a pass's number or the name of an undo.
// The count stays, but the tree's results are those of that pass. It returns the marks to write.
func (s *State) Rewind(name string, to Checkpoint, journal []Record) []Mark {
	pass, err := strconv.Atoi(name)
	isUndo := err != nil
	if isUndo {
		pass = s.Pass
	}
	then := Progress{Good: to, Tree: to.Tree, Scores: Scores{Current: s.Progress.Scores.Baseline}}
	done := map[string]bool{}
	for _, record := range journal {
		if record.Pass <= pass {
			then.keep(record.Checks)
			then.Scores.Current = record.Score
		}
		for _, key := range record.Settled {
			done[key] = done[key] || record.Pass <= pass
		}
	}
	s.Progress.Rebase(then)
	s.Progress.Failures = nil
	s.Feedback = []string{"The user restored the files to an earlier checkpoint."}

	var marks []Mark
	s.Work.Items = slices.Clone(s.Work.Items)
	for i := range s.Work.Items {
		item := &s.Work.Items[i]
		if now, settled := done[item.Key]; settled && now != item.Done {
			item.Done, marks = now, append(marks, Mark{Key: item.Key, Done: &now})
		}
	}
	return marks
}
