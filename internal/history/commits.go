package history

import (
	"slices"
	"strings"

	"ralph-loop/internal/report"
	"ralph-loop/internal/work"
)

// othersRead bounds the commits of others whose diffs a report reads. It takes the latest.
const othersRead = 50

// commits lists those along a route, oldest first. Any that git no longer has are left out.
func (h *History) commits(r Route) (all []report.Commit) {
	if h.Repo == nil {
		return nil
	}
	for _, step := range r.commits {
		for _, line := range h.Repo.Log(step.From, step.To) {
			id, message, _ := strings.Cut(line, " ")
			subject, body, _ := strings.Cut(message, "\n")
			all = append(all, report.Commit{ID: id, Subject: subject, Body: strings.TrimSpace(body)})
		}
	}
	return all
}

// branchCommits are those that a pull request would have now. Without a branch, they are the loop's own.
func (h *History) branchCommits() []report.Commit {
	s := h.State
	if s.Terms.Branch == "" || h.Repo == nil || !h.Repo.HasBranch(s.Terms.Branch) {
		return h.commits(h.wholeRoute())
	}
	step := work.Step{From: s.Branch.Base, To: h.Repo.TipOf(s.Terms.Branch)}
	forked, err := h.Repo.ForkPoint(s.Branch.From, step.To)
	if err == nil && forked != step.To && !h.Repo.Contains(forked, s.Progress.Last.Head) {
		// It is not merged, and may have been rebased.
		step.From = forked
	}
	return h.commits(Route{commits: []work.Step{step}})
}

// othersCommits returns the changes of each of the branch's commits that no pass made.
func (h *History) othersCommits(commits []report.Commit) (all []report.Changes) {
	ours := h.commits(RouteOf(h.Journal))
	for _, story := range h.State.Branch.Earlier.Stories {
		ours = append(ours, story.Commits...)
	}
	ours = onBranch(ours, commits)
	commits = slices.DeleteFunc(slices.Clone(commits), func(c report.Commit) bool { return slices.Contains(ours, c) })
	for _, commit := range commits[max(len(commits)-othersRead, 0):] {
		r := Route{commits: []work.Step{{From: commit.ID + "^", To: commit.ID}}, lacksTrees: true}
		diff, err := h.diffOf(r, commit.ID, func(string) bool { return true })
		all = append(all, h.changes(diff, err, nil, []report.Commit{commit}))
	}
	return all
}

// onBranch returns some commits as the branch has them now: the same ones or, after a rebase, those with their message.
func onBranch(made, branch []report.Commit) (found []report.Commit) {
	for _, commit := range made {
		at := slices.Index(branch, commit)
		if at < 0 {
			at = slices.IndexFunc(branch, commit.SameMessage)
		}
		if at >= 0 && !slices.Contains(found, branch[at]) {
			found = append(found, branch[at])
		}
	}
	return found
}
