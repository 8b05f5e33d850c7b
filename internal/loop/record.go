package loop

import "time"

// Record is the journal's entry for one pass.
type Record struct {
	Loop string    `json:"loop"`
	Pass int       `json:"pass"`
	At   time.Time `json:"at"`
	Item string    `json:"item,omitempty"`
	// Host did the pass. It is empty for --agent-cmd and --acp.
	Host string `json:"host,omitempty"`
	// Worker is the number of the parallel worker that made the pass, and Began when it started.
	Worker int       `json:"worker,omitempty"`
	Began  time.Time `json:"began,omitzero"`
	// KeptOn is the branch that has its work apart from the loop's: a worker's own, or one that it was set aside on.
	KeptOn string `json:"keptOn,omitempty"`
	// Settled holds the keys of the items that the pass finished.
	Settled []string `json:"settled,omitempty"`
	// Reopened holds the keys of those that were done before the pass, and are not after it.
	Reopened []string `json:"reopened,omitempty"`

	TreeBefore string `json:"treeBefore,omitempty"`
	TreeAfter  string `json:"treeAfter,omitempty"`
	// HeadBefore and HeadAfter are the commits that git stood at, for a pass in which that changed.
	HeadBefore string `json:"headBefore,omitempty"`
	HeadAfter  string `json:"headAfter,omitempty"`
	// Files lists the first of the FileCount files that changed.
	Files     []Change `json:"files,omitempty"`
	FileCount int      `json:"fileCount,omitempty"`

	Summary     string `json:"summary,omitempty"`
	Hypothesis  string `json:"hypothesis,omitempty"`
	NewEvidence string `json:"newEvidence,omitempty"`
	NextAction  string `json:"nextAction,omitempty"`
	Promised    bool   `json:"promised,omitempty"`

	Checks   []Check          `json:"checks,omitempty"`
	Criteria []CriterionState `json:"criteria,omitempty"`
	Score    string           `json:"score,omitempty"`
	Delta    string           `json:"delta,omitempty"`

	// Used counts from the loop's start. Left has a key for each cap that is set.
	Used Spend              `json:"used"`
	Left map[string]float64 `json:"left,omitempty"`
	// Own is what the pass itself used, where passes overlap. Elsewhere that is the growth of Used.
	Own *Spend `json:"own,omitempty"`

	// Basis is what stood behind the claim that the pass got accepted.
	Basis
	// Review is how a reviewer judged the pass's claim, and Doubts are all that are open after the pass.
	Review *Review `json:"review,omitempty"`
	Doubts []Doubt `json:"doubts,omitempty"`

	// Notices are all that the pass gave rise to, and Warnings the words in which the user was told of them.
	Notices   Notices  `json:"notices,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	Residuals []string `json:"residuals,omitempty"`
	// RolledBack means that the pass was undone, which a pass that ends the loop can be too.
	RolledBack bool `json:"rolledBack,omitempty"`
	// Rejected means that the pass's work was never taken, and Verified that it completed the loop as that.
	Rejected bool   `json:"rejected,omitempty"`
	Verified bool   `json:"verified,omitempty"`
	Decision Status `json:"decision"`
	Reason   string `json:"reason,omitempty"`
}

// Spend is usage with the time that it took.
type Spend struct {
	Seconds float64 `json:"seconds"`
	Usage
}

// CriterionState is where one criterion stands. Checked means by a command, not by the agent's word.
type CriterionState struct {
	Name    string `json:"name"`
	Met     bool   `json:"met"`
	Checked bool   `json:"checked"`
	Blocker string `json:"blocker,omitempty"`
	// Reviewed means that a reviewer judged it, in place of the agent.
	Reviewed bool `json:"reviewed,omitempty"`
}
