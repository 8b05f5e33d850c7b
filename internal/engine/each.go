package engine

import (
	"context"
	"slices"

	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// settlePassingFiles counts as done the files of --each that pass their own checks already. Only an --until says
// that passing is all that is asked: a --verify may well pass before the work.
func (d *draft) settlePassingFiles(ctx context.Context, queue *loop.Queue) error {
	s := &d.loop
	if queue == nil || s.Terms.Queue.Each == "" {
		return nil
	}
	own := s.Checks().Due(loop.Evidence{Queue: queue, PerItem: judge.PerItemCommands(d.store.Root, *s)})
	own = slices.DeleteFunc(own, func(c loop.Check) bool { return !c.PerItem })
	if !slices.ContainsFunc(own, func(c loop.Check) bool { return c.Role == loop.RoleUntil }) {
		return nil
	}
	var due []loop.Check
	for _, item := range queue.Items {
		for _, check := range own {
			check.Item = item.ID
			due = append(due, check)
		}
	}
	results, passing := judge.Checker{Store: d.store, Label: "0-each"}.Run(ctx, *s, due), 0
	for i := range queue.Items {
		if judge.Failing(results[i*len(own):][:len(own)]) == 0 {
			s.Work.Items[i].Done = true
			passing++
		}
	}
	if passing == len(queue.Items) {
		return text.Error("nothing is pending: every file that "+s.Terms.Queue.Each+" matches passes already",
			"To have each one worked on all the same, give the check to --verify")
	}
	s.Work.Last = ""
	s.Work.TakeNext(*queue)
	return nil
}
