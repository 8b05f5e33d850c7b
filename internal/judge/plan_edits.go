package judge

import (
	"os"
	"path/filepath"
	"strconv"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// rescuePlan saves the plan as it was before a pass that took the user's uncommitted edits out of it, as
// `git reset --hard` does. No rollback would bring them back, since it leaves the plan alone.
func (p *Pass) rescuePlan(repo *work.Repo, evidence *loop.Evidence) {
	s := p.began
	if s.Terms.Queue == nil || !filepath.IsLocal(s.Terms.Queue.File) {
		return
	}
	name := s.Terms.Queue.File
	before := repo.BeforeEditsWent(s, name)
	if before == nil {
		return
	}
	folder, err := fork.SetAside(p.Store, p.Store.Root, nil, "pass"+strconv.Itoa(s.Pass+1))
	kept := filepath.Join(folder, filepath.Base(name))
	if err == nil {
		err = os.WriteFile(kept, before, 0o600)
	}
	if err != nil {
		kept = "checkpoint " + s.Progress.Last.Name + " alone: " + loop.AsReason(err)
	}
	evidence.Notify(loop.Notice{Kind: loop.PlanEditsLost, Pass: s.Pass + 1, Files: []string{name}, Detail: kept})
}
