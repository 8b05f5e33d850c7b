package loop

import "time"

// Evidence is everything that is known about one finished pass.
type Evidence struct {
	Now    time.Time
	Reply  Reply
	Checks []Check
	// Host, Worker, Began and KeptOn are as in Record.
	Host   string
	Worker int
	Began  time.Time
	KeptOn string
	// Used is what the pass spent that the meter has not counted yet. Own is as in Record.
	Used Usage
	Own  *Spend
	// CheckTime is what the runs of its checks have used, wherever they ran.
	CheckTime Usage
	// Message is the agent's last, and Prompt what it was sent, if that was more than the loop's own.
	Message, Prompt string

	// Checkpoint is the tree as the agent left it. Its Tree is empty if the tree could not be read.
	Checkpoint Checkpoint
	Changes    []Change
	// Nested is as in Progress, after the checks. NestedChanged means that the agent worked in one of them.
	Nested        map[string]string
	NestedChanged bool
	// Tampered lists the protected files that differ from their start.
	Tampered []Change
	// Displaced says how the work at hand was taken away, as by a change of branch. Nothing else is judged then.
	Displaced string
	// Lost lists the files that no longer have the user's uncommitted changes, and Dropped the keys of
	// the done items whose work is gone.
	Lost, Dropped []string

	// NoWork means that no file but the loop's notes and plan has changed since the work in hand was begun.
	NoWork bool
	// TreeBefore is what Changes start from: the loop's last tree, with what the user changed or pulled since.
	TreeBefore string
	// NoAgent means that nobody could answer a refusal, as in a merge of bundles.
	NoAgent bool

	Branch BranchWork
	// Credentials are those that a parallel attempt wrote.
	Credentials Credentials

	// Queue is nil when the loop has none, or when QueueError says why it cannot be read.
	Queue      *Queue
	QueueError string
	// PerItem lists the commands whose scripts read ItemVariable.
	PerItem []string
	// Item is the key of the item that the pass worked on, when that is not the item in hand.
	Item string
	// Steps are that item's as a worker's copy of the plan has them, or nil.
	Steps []Step
	// Rejected says why the pass's work was not taken, such as a merge conflict.
	Rejected string
	// Conflicted means that this was only because other work was merged first.
	Conflicted bool
	// Merged means that the work is a merge, which lands only if it holds.
	Merged bool
	// DeniedWithNoChanges means that the host refused the agent's tools, and no file changed.
	DeniedWithNoChanges bool
	// SaysItWaits and CalledNoTool are for OnlyWaited. Outlasted has the commands that the pass was held for in vain.
	SaysItWaits, CalledNoTool bool
	Outlasted                 []Background
	// Notices arose while it was gathered.
	Notices Notices

	// rejectedFor is the check whose failure Rejected states.
	rejectedFor string
}

// Notify adds a notice for the judgement to pass on.
func (e *Evidence) Notify(n Notice) { e.Notices = e.Notices.With(n) }

// Reply is what the agent's last message of a pass declares.
type Reply struct {
	Promised bool `json:"Promised"`
	// NearMiss means that the message looks like an attempt at the promise, but does not count.
	NearMiss bool `json:"NearMiss"`
	// Blocked holds the reason of each declared <blocked> tag.
	Blocked []string `json:"Blocked"`
	// Done holds the id of each declared <done> tag.
	Done []string `json:"Done"`
	// CheckChanged is the reason in a <check-changed> tag.
	CheckChanged string `json:"CheckChanged,omitempty"`
	// Commit is the message in the last <commit> tag.
	Commit string `json:"Commit,omitempty"`
	// Ticks are the message's checklist lines.
	Ticks []Tick `json:"Ticks"`
	// Labels counts the claims under each of the criteria's Levels, in the same order.
	Labels []int `json:"Labels"`

	Summary     string `json:"Summary"`
	Hypothesis  string `json:"Hypothesis"`
	NewEvidence string `json:"NewEvidence"`
	NextAction  string `json:"NextAction"`
	// Fingerprint is equal for replies that say the same thing, and empty for an empty one.
	Fingerprint string `json:"Fingerprint"`
}

// Tick is the agent's word on one criterion.
type Tick struct {
	Criterion string `json:"Criterion"`
	Met       bool   `json:"Met"`
	// Note is the rest of the line: the evidence, or the blocker.
	Note string `json:"Note"`
}

// Result is how a check came out.
type Result string

// An unavailable check could not run. It never passes.
const (
	Passed      Result = "pass"
	Failed      Result = "fail"
	Unavailable Result = "unavailable"
)

// Fault is a cause of failure that says nothing about how the code behaves.
type Fault string

const (
	// Unbuilt code could not be compiled, type-checked, parsed or loaded.
	Unbuilt Fault = "unbuilt"
	// MissingName means that nothing was unbuilt, but a test stopped at a name that does not exist.
	MissingName Fault = "missing_name"
)

// Role is why a command is run.
type Role string

// The roles of a check.
const (
	RoleVerify    Role = "verify"
	RoleUntil     Role = "until"
	RoleCriterion Role = "criterion"
	RoleScore     Role = "score"
	RoleItem      Role = "item"
	RoleCommit    Role = "commit"
)

// Check is a command and, once it has run, its result.
type Check struct {
	Role    Role   `json:"role"`
	Command string `json:"command"`
	// Name is the criterion's name, or the item's key.
	Name string `json:"name,omitempty"`
	// Item is the id that the command finds in RALPH_ITEM.
	Item string `json:"item,omitempty"`
	// PerItem means that the command asks about that item alone, so its results for two items are unrelated.
	PerItem     bool `json:"perItem,omitempty"`
	PendingExit int  `json:"-"`

	Result Result `json:"result"`
	Exit   int    `json:"exit"`
	// Cause says why the check is unavailable.
	Cause string `json:"cause,omitempty"`
	Flaky bool   `json:"flaky,omitempty"`
	// Output is the useful part of what it printed, and Log the file that has all of it.
	Output string `json:"output,omitempty"`
	Log    string `json:"log,omitempty"`
	// FailedTests are the sorted names of the tests that a failed check shows to fail, and the paths of what it
	// could not build or load. MoreFailed means that the list may not be whole.
	FailedTests []string `json:"failedTests,omitempty"`
	MoreFailed  bool     `json:"moreFailed,omitempty"`
	Fault       Fault    `json:"fault,omitempty"`
	// Fingerprint is equal for runs that differ only in timings.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Number is the last number that a score command printed, as decimal text.
	Number string `json:"number,omitempty"`
	// Line is the line that had it.
	Line   string `json:"line,omitempty"`
	Millis int64  `json:"millis,omitempty"`
}

// Change is one file that differs between two trees. Kind is "added", "modified" or "deleted".
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
}

// Checkpoint identifies a saved work tree, and where git stood at the time.
type Checkpoint struct {
	Tree   string `json:"tree,omitempty"`
	Head   string `json:"head,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Name is the checkpoint's in its loop.
	Name string `json:"name,omitempty"`
	// Moves and Stashes count the entries of HEAD's reflog and of the stash.
	Moves   int `json:"moves,omitempty"`
	Stashes int `json:"stashes,omitempty"`
}
