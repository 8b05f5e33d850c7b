package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// AutoBranch asks for the plan's own branch, or for a name made from the task.
const AutoBranch = "auto"

// CommitCommand stands for our commits among a loop's commands. They run the project's hooks, so they need approval.
const CommitCommand = "git commit"

// Branch is what a loop with Terms.Branch remembers of it.
type Branch struct {
	// From is the branch that it was entered from, and Base the commit that the loop began at.
	From string `json:"from,omitempty"`
	Base string `json:"base,omitempty"`
	// Goal says what the branch is for, and Earlier what other loops did on it. With those, Base is before them.
	Goal    string  `json:"goal,omitempty"`
	Earlier Earlier `json:"earlier,omitzero"`
	// Worktree means that the loop has one of its own, so the project may have other loops too.
	Worktree bool `json:"worktree,omitempty"`
	// Making is the commit under way, for whoever comes after a kill.
	Making *Commit `json:"making,omitempty"`
}

// Commit is one of ours.
type Commit struct {
	Message string `json:"subject"`
	// Fallback has the agent's Message under a subject of ours, for a hook that refuses that.
	Fallback string `json:"fallback,omitempty"`
	// Items are the keys of those that it finishes.
	Items []string `json:"items,omitempty"`
	// Files go in as they were checked, and those that the checks have Generated as they are.
	Files     []string `json:"files,omitempty"`
	Generated []string `json:"-"`
	// Parent is the commit that it goes on.
	Parent string `json:"parent,omitempty"`
}

// BranchWork is what a pass adds to a branch. Once its Commit has been tried, it is a proof.
type BranchWork struct {
	// Withheld lists the credentials that our commit left out.
	Withheld []string
	// Commit is how `git commit` came out, or nil if it was not tried. If a hook has Rewritten some files, it may
	// be a check that fails with them.
	Commit    *Check
	Rewritten []string
	// ForMessage means that the hooks took the work, and refused its message.
	ForMessage bool
}

// CommitDue returns the commit that a pass earns, with the marks that belong in it, or nil. An item's work waits
// until the item is accepted. Any other pass is committed unless it broke something.
func (j *Judgement) CommitDue() (*Commit, []Mark) {
	s, claim := j.state, j.Claim()
	harmless := j.trustsResults() && j.worse == "" && j.regression() == nil
	if j.Evidence.Rejected != "" || j.Evidence.Displaced != "" || !claim.Stands() && (!harmless || j.key != "") {
		return nil, nil
	}
	item := &Item{ID: "pass " + strconv.Itoa(s.Pass), Title: s.Terms.Headline()}
	if len(claim.Items) > 0 {
		item = s.Work.AsOneItem(j.items.queue, claim.Items)
	}
	agents := j.Evidence.Reply.Commit
	commit := &Commit{Message: item.CommitMessage(agents), Items: claim.Items}
	if agents != "" {
		commit.Fallback = item.CommitMessage(item.CommitMessage("") + "\n\n" + agents)
	}
	return commit, j.items.marks(j.objections())
}

// Subject names an item in one line. A mere place in the list would read as the number of an issue.
func (item Item) Subject() string {
	subject := item.ID + " - " + item.Title
	if strings.HasPrefix(item.ID, "#") || item.Title == item.ID {
		subject = item.Title
	}
	return strings.Join(strings.Fields(subject), " ")
}

// BranchNameFor makes a branch's name from some words.
func BranchNameFor(words string) string {
	const longest = 40
	name := ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(words), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if len(name)+len(word) > longest {
			break
		}
		name += "-" + word
	}
	return "ralph/" + cmp.Or(strings.TrimPrefix(name, "-"), "work")
}

// weigh does not accept work that cannot be committed.
func (work BranchWork) weigh(j *Judgement) {
	switch commit := work.Commit; commit.Result {
	case Passed:
		j.history.RefusedMessage = false
	case Failed:
		j.objection = &objection{why: "a commit hook refused the work" + lastWords(commit.Output)}
		if work.ForMessage {
			j.objection.why = "a commit hook refused the message" + lastWords(commit.Output)
		}
		j.inCircles = j.inCircles || work.ForMessage && j.history.RefusedMessage ||
			slices.ContainsFunc(j.state.Progress.Failures, func(before Check) bool {
				return before.same(*commit) && before.Fingerprint == commit.Fingerprint
			})
		j.history.RefusedMessage = work.ForMessage
		if len(work.Rewritten) > 0 {
			why := "a commit hook changed " + List(work.Rewritten) + ", and then " + commit.Problem()
			j.objection = &objection{why: why, check: commit.Command}
		}
		j.failures = append(j.failures, *commit)
		if !j.Evidence.Merged {
			// A merge does not land, and its work stays on the attempt's branch.
			j.notices = append(j.notices, Notice{Kind: CommitRefused, Detail: j.objection.why})
		}
	default:
		why := "the work cannot be committed, and stays in the files: " + commit.Cause
		j.stuck = objection{why: why, unavailable: true}
		j.objection = new(j.stuck)
	}
}

// lastWords quotes the end of a hook's output, where it sums up.
func lastWords(output string) string {
	const longest = 400
	words := []rune(strings.Join(strings.Fields(output), " "))
	if len(words) > longest {
		words = append([]rune("…"), words[len(words)-longest:]...)
	}
	if len(words) == 0 {
		return ""
	}
	return `, saying "` + string(words) + `"`
}

// recordCommit notes how the commit came out.
func (c *conclusion) recordCommit() {
	work := c.Evidence.Branch
	c.Branch.Making, c.Credentials = nil, c.Credentials.With(c.Evidence.Credentials...)
	if work.Commit != nil && work.Commit.Result == Passed {
		c.Credentials = c.Credentials.afterCommit(work.Withheld)
	}
}
