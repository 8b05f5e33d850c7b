package history

import (
	"cmp"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
	"ralph-loop/internal/text"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// BranchSummary is the part of an ending that is about the loop's branch.
func BranchSummary(store *state.Store, s loop.State) string {
	if s.Terms.Branch == "" {
		return ""
	}
	repo, err := timeline.Checkpoints(store)
	if err != nil {
		return ""
	}
	count, size := repo.BranchSize(s.Branch.Base, s.Terms.Branch)
	lines := []string{
		"Branch: " + s.Terms.Branch + ", with " + loop.Count(count, "commit") + ": " + size + ".",
		"Spent: " + strings.Join(report.Spending(s.Allowance().Used()), ", ") + ".",
	}
	if project, err := work.Open(store.Root); err == nil {
		dirty, _ := project.Dirty()
		brought, isPrivate := fork.Of(store.Root).Brought(), timeline.Private(store, s).Has
		dirty = slices.DeleteFunc(dirty, func(name string) bool {
			return brought(name) || timeline.IsLent(store, name) || isPrivate(name) && !project.HasFile("HEAD", name)
		})
		beyond, _ := project.BeyondCheckpoints("")
		if dirty = slices.Compact(slices.Sorted(slices.Values(append(dirty, beyond...)))); len(dirty) > 0 {
			lines = append(lines, "Uncommitted: "+loop.List(dirty)+".")
		}
	}
	if count > 0 {
		branch := text.ShellWord(s.Terms.Branch)
		create := "gh pr create --head " + branch
		if from := s.Branch.From; from != "" && from != s.Terms.Branch {
			create += " --base " + text.ShellWord(from)
		}
		lines = append(lines, "To open a pull request:", "  git push -u "+text.ShellWord(repo.Remote())+" "+branch,
			"  ralph-loop report --pr"+s.Words().LoopFlag+" | "+create+" --title "+
				text.ShellWord(TitleOf(store, s, cmp.Or(s.Branch.Goal, s.Terms.Headline())))+" --body-file -")
	}
	return "\n" + strings.Join(lines, "\n")
}
