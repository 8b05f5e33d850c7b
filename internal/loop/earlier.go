package loop

import (
	"slices"
	"strings"
)

// Story is one piece of a branch's work as a pull request tells it: an item, or the task of a loop without a queue.
type Story struct {
	Key   string `json:"key"`
	ID    string `json:"id,omitempty"`
	Title string `json:"title"`
	// Undone says why it is not done, if it is not.
	Undone string `json:"undone,omitempty"`
	Basis
	Reviewed bool          `json:"reviewed,omitempty"`
	Commits  []StoryCommit `json:"commits,omitempty"`
	// Summary is the agent's, for work that no commit describes.
	Summary string `json:"summary,omitempty"`
}

// StoryCommit is a commit that was made, with an abbreviated id.
type StoryCommit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

// SameMessage knows a commit after a rebase too.
func (c StoryCommit) SameMessage(other StoryCommit) bool {
	return other.Subject == c.Subject && other.Body == c.Body
}

// Earlier is what the loops before this one did on its branch.
type Earlier struct {
	Stories      []Story  `json:"stories,omitempty"`
	ChangedTests []string `json:"changedTests,omitempty"`
}

// CarryOn makes a new loop answer for the work and the doubts of the one before it on its branch. work is all that
// the branch has so far, without regard to doubts, and plan is the new loop's.
func (s *State) CarryOn(before State, work Earlier, plan Queue) {
	// The keys of this loop's items may be the same.
	renamed := func(key string) string { return before.ID + "/" + key }
	isTakenUp := func(story Story) bool {
		isTheTask := story.ID == "" && story.Title == s.Terms.Headline()
		return isTheTask || slices.ContainsFunc(plan.Items, func(item Item) bool {
			return !item.Done && item.ID == story.ID && newRecord(item).Title == story.Title
		})
	}
	lacking := Without(before.Checks().Commands(), s.Checks().Commands(), plan.Gates)
	for _, item := range plan.Items {
		lacking = Without(lacking, item.Commands)
	}
	s.Branch.Earlier = Earlier{ChangedTests: work.ChangedTests}
	for _, story := range work.Stories {
		if story.Undone != "" && isTakenUp(story) {
			continue
		}
		if story.Key = renamed(story.Key); story.Undone != "" && len(story.Commits) > 0 {
			story.Verdict = NotChecked
		} else if story.Verdict != "" && len(lacking) > 0 {
			story.Basis = Basis{Verdict: NotChecked, Why: "a later loop on the branch did not run `" + lacking[0] + "`"}
		}
		s.Branch.Earlier.Stories = append(s.Branch.Earlier.Stories, story)
	}
	for _, doubt := range before.Doubts {
		carried := Doubt{Text: doubt.Text, Earlier: true}
		for _, key := range doubt.keys() {
			carried.Items = append(carried.Items, renamed(key))
		}
		s.Doubts = append(s.Doubts, carried)
	}
	s.Notices = s.Notices.With(before.Notices.Of(DoubtAccepted)...)
}

// EarlierWork is Branch.Earlier with the doubts that are still open.
func (v Verdicts) EarlierWork() Earlier {
	earlier := v.earlier
	earlier.Stories = slices.Clone(earlier.Stories)
	for i, story := range earlier.Stories {
		if v.doubts.cover(story.Key) {
			earlier.Stories[i].Basis = Basis{Verdict: Doubted}
		}
	}
	return earlier
}

// Follows reports whether the loop answers for the work that the one with an id did on its branch.
func (s State) Follows(id string) bool {
	return slices.ContainsFunc(s.Branch.Earlier.Stories, func(story Story) bool {
		return strings.Contains(story.Key, id+"/")
	})
}
