package ghtest

import "strings"

// Clone is a shell script that makes the clone in which each case starts.
const Clone = `set -e
git init -q -b feature
git config user.name test
git config user.email test@example.com
git remote add origin http://` + Host + `/owner/repo.git
echo one >a.txt
git add a.txt
git commit -qm pushed
git tag pushed
commit() { git commit -q --allow-empty -m "$1"; }
`

// Case is a pull request and a clone, and what a probe must say of them.
type Case struct {
	Name string
	// Shell runs after Clone. Facts have "; " between their lines.
	Shell, Facts string
	Exit         int
	Want         string
}

// Lines returns the facts as Parse reads them.
func (c Case) Lines() string { return strings.ReplaceAll(c.Facts, "; ", "\n") }

// Cases returns the cases of each probe.
func Cases() map[string][]Case {
	all := map[string][]Case{
		"review-ci": append(cloneCases(), checkCases()...),
		"review-comments": {
			{"none", "", "", 0, "No blocking"},
			{"optional", "", "thread resolved a.go:1 Fix; thread open a.go:2 **Nit:** rename", 0, "No blocking"},
			{"two pages", "", "thread open a.go Old; thread resolved a.go:2 Done; thread open b.go:3 Leaks", 1,
				"2\n- a.go (thread PRRT_1) reviewer: Old\n- b.go:3 (thread PRRT_3) reviewer: Leaks"},
		},
		"review-approval": {
			{"decided", "", "decision APPROVED", 0, "approved"},
			{"won over", "", "review a CHANGES_REQUESTED; review a APPROVED; review a COMMENTED", 0, "approved"},
			{"objection", "", "review a APPROVED; review b CHANGES_REQUESTED Add a test", 1, "b: Add a test"},
			{"too few", "", "decision REVIEW_REQUIRED; review a APPROVED", 1, "waits"},
			{"no review", "", "", 1, "waits"},
		},
	}
	for probe := range all {
		all[probe] = append(all[probe],
			Case{"closed", "", "state CLOSED; check a pass; decision APPROVED", 75, "closed without being merged"},
			Case{"offline", "", "error offline", 75, "gh pr view: "},
			Case{"logged out", "", "error login", 75, "gh auth login"},
			Case{"no pull request", "", "error no-pr", 75, "no pull requests"})
	}
	return all
}

// cloneCases have a green check, on what may not be the clone's work.
func cloneCases() []Case {
	const green, unknown = "check a pass; ", "1234567812345678123456781234567812345678"
	const ownFiles = "mkdir .loophaus; touch .loophaus/config.json progress.txt"
	return []Case{
		{"edited", "echo two >a.txt", green, 1, "uncommitted changes: a.txt."},
		{"staged", "git mv a.txt b.txt", green, 1, "uncommitted changes: a.txt, b.txt."},
		{"untracked", "git config status.showUntrackedFiles no; mkdir d; touch d/new.go", green, 1, ": d/new.go."},
		{"ignored", "echo notes >.git/info/exclude; touch notes", green, 0, "green"},
		{"the loop's files", ownFiles, green, 0, "green"},
		{"edited while pending", "echo two >a.txt", "check a pending", 1, "uncommitted"},
		{"ahead", "commit local", green + "head pushed", 1, "Push this branch's newer commits"},
		{"head not fetched", "commit local", green + "head " + unknown, 1, "lacks that commit"},
		{"behind", "commit theirs; git tag theirs; git reset -q pushed", green + "head theirs", 1, "behind"},
		{"diverged", "git commit -q --amend -m other", green + "head pushed", 1, "diverged"},
		{"push not shown yet", "commit local", green + "head pushed; tip HEAD", 8, "latest push"},
		{"merged", "", green + "state MERGED", 0, "green"},
		{"pushed after the merge", "commit late", green + "state MERGED; head pushed; tip HEAD", 1, "merged already"},
	}
}

func checkCases() []Case {
	const bot, ran = "check bot pass; ", "check a pass; workflow CI pull_request SUCCESS 1 "
	return []Case{
		{"green", "", "check a pass; check b skipping", 0, "green:\n- a https://"},
		{"green after a minute", "", ran + "61s; changed 61s; earlier a; protection a; ruleset a", 0, "green"},
		{"pending", "", "check a pass; check b pending", 8, "- b"},
		{"failed", "", "check a fail; check b pending; changed 1s", 1, "- a https://"},
		{"failed on page two", "", "check a pass; check b pass; check c fail", 1, "- c"},
		{"cancelled", "", "check a cancel", 1, "- a"},
		{"all skipped", "", "check a skipping", 75, "no CI check"},
		{"just pushed", "", "changed 2s", 8, "just changed"},
		{"no CI", "", "changed 61s", 75, "no CI check"},
		{"quick bot", "", bot + "changed 5s", 8, "just changed"},
		{"quick workflow", "", ran + "5s", 8, "just changed"},
		{"workflow queued on page two", "", bot + "app x; app y; workflow CI push QUEUED 0", 8, "workflow CI"},
		{"between jobs", "", bot + "workflow CI push IN_PROGRESS 1", 8, "workflow CI"},
		{"broken workflow", "", bot + "workflow CI push STARTUP_FAILURE 0", 1, "workflow CI https://"},
		{"workflow replaced", "", "workflow CI pull_request CANCELLED 0 9m; " + ran + "8m", 0, "green"},
		{"workflow held", "", bot + "workflow CI pull_request ACTION_REQUIRED 0", 75, "maintainer"},
		{"app queued", "", bot + "app Buildkite 2m", 8, "Not started yet: Buildkite"},
		{"app queued, opened later", "", bot + "app Buildkite; opened 2m", 8, "Buildkite"},
		{"app never answers", "", bot + "app Renovate 4m; changed 2m", 0, "green"},
		{"earlier check", "", bot + "earlier jenkins; changed 2m", 8, "Not started yet: jenkins"},
		{"earlier check gone", "", bot + "earlier jenkins; changed 4m", 0, "green"},
		{"required", "", bot + "protection a; ruleset b; ruleset bot; changed 9m", 8, "Not started yet: a, b\n"},
		{"required never starts", "", bot + "ruleset b; changed 11m", 75, "never started: b"},
		{"required and skipped", "", bot + "check b skipping; protection b", 0, "green"},
		{"conflicts", "", bot + "mergeable CONFLICTING; workflow Label pull_request_target SUCCESS 1", 1, "conflicts"},
		{"conflicts after CI", "", ran + "; mergeable CONFLICTING", 0, "green"},
		{"CI switched off", "", bot + "message Fix it [Skip CI]", 1, "[skip ci]"},
		{"CI switched off by a trailer", "", bot + `message Fix it\n\n\nskip-checks: true`, 1, "skip-checks: true"},
	}
}
