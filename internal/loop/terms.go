package loop

import (
	"cmp"
	"strings"
	"time"
)

// Defaults for terms that the user left out.
const (
	DefaultPromise       = "DONE"
	PRDPromise           = "COMPLETE"
	DefaultLimit         = 100
	DefaultCriteriaLimit = 10
	DefaultAttempts      = 3
	DefaultPatience      = 3
	DefaultMinimumDelta  = "0.01"
	DefaultCheckTimeout  = 30 * time.Minute
)

// Terms say what "done" means and what may be spent on it. Paths are relative to the project root.
type Terms struct {
	Task     string `json:"task,omitempty"`
	TaskFile string `json:"taskFile,omitempty"`
	// Promise is empty when the loop has none.
	Promise string `json:"promise,omitempty"`
	// PromiseOnly means that nothing but the promise is a claim.
	PromiseOnly bool `json:"promiseOnly,omitempty"`

	Verify       []string      `json:"verify,omitempty"`
	Until        []string      `json:"until,omitempty"`
	CheckTimeout time.Duration `json:"checkTimeout,omitempty"`
	Criteria     *Criteria     `json:"criteria,omitempty"`
	Score        *ScoreTerms   `json:"score,omitempty"`
	// Patience is the number of passes allowed without progress. Nil is the default, and 0 is no limit.
	Patience *int   `json:"maxNoImprovement,omitempty"`
	Budget   Budget `json:"budget,omitzero"`

	// MayEdit has globs for the checks' own files that are the work, and so are not held to their first version.
	MayEdit []string `json:"mayEdit,omitempty"`
	// Review is nil without a reviewer. One that names neither host nor command is the loop's own host.
	Review *Reviewer `json:"review,omitempty"`
	// RequireVerified leaves it to the user to complete a loop that checks do not stand behind.
	RequireVerified bool `json:"requireVerified,omitempty"`

	Rollback bool     `json:"rollback,omitempty"`
	Protect  []string `json:"protect,omitempty"`
	Deny     []string `json:"deny,omitempty"`

	Queue       *QueueSource `json:"queue,omitempty"`
	MaxAttempts int          `json:"maxAttempts,omitempty"`
	// Hypothesis makes every pass state a hypothesis that no earlier pass stated.
	Hypothesis bool `json:"hypothesis,omitempty"`
	// Groups lists the item ids that may run side by side. Empty means any independent items.
	Groups [][]string `json:"parallelGroups,omitempty"`

	// Branch is the one that the loop works on and commits to, or empty.
	Branch string `json:"branch,omitempty"`

	OnPass  string `json:"onPass,omitempty"`
	OnPause string `json:"onPause,omitempty"`
	OnEnd   string `json:"onEnd,omitempty"`
	Notify  bool   `json:"notify,omitempty"`
}

// ScoreTerms hold their numbers as decimal text, so that comparisons are exact.
type ScoreTerms struct {
	Command      string `json:"command"`
	Target       string `json:"target,omitempty"`
	Minimize     bool   `json:"minimize,omitempty"`
	MinimumDelta string `json:"minimumDelta,omitempty"`
}

// Budget caps what a loop may use. A zero field is no cap.
type Budget struct {
	Time      time.Duration `json:"time,omitempty"`
	Tokens    int64         `json:"tokens,omitempty"`
	Cost      float64       `json:"cost,omitempty"`
	ToolCalls int64         `json:"toolCalls,omitempty"`
}

// Usage is what the agent and the checks spent. Tokens are input, output and cache writes.
type Usage struct {
	Tokens     int64   `json:"tokens,omitempty"`
	CacheReads int64   `json:"cacheReads,omitempty"`
	Cost       float64 `json:"cost,omitempty"`
	ToolCalls  int64   `json:"toolCalls,omitempty"`
	// CheckRuns counts every run of a check, retries and those in a copy too. CheckMillis is how long they took.
	CheckRuns   int64 `json:"checkRuns,omitempty"`
	CheckMillis int64 `json:"checkMillis,omitempty"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Tokens + v.Tokens, u.CacheReads + v.CacheReads, u.Cost + v.Cost, u.ToolCalls + v.ToolCalls,
		u.CheckRuns + v.CheckRuns, u.CheckMillis + v.CheckMillis,
	}
}

// Criteria is a criteria file, with its commands resolved for this project.
type Criteria struct {
	Name     string        `json:"name"`
	Promise  string        `json:"promise,omitempty"`
	Method   string        `json:"method,omitempty"`
	PassTime time.Duration `json:"passTime,omitempty"`
	// Levels are evidence labels, weakest first. A claim that rises through them is progress.
	Levels []string    `json:"levels,omitempty"`
	List   []Criterion `json:"list"`
}

// Criterion is one condition of "done". Without a command it rests on the agent's assessment.
type Criterion struct {
	Name      string `json:"name"`
	Threshold string `json:"threshold,omitempty"`
	Command   string `json:"command,omitempty"`
	// PendingExit is the exit status by which the command says "no answer yet, ask again".
	PendingExit int `json:"pendingExit,omitempty"`
}

// QueueSource names where a queue's items come from: a file, or a list fixed at start.
type QueueSource struct {
	File  string   `json:"file,omitempty"`
	Steps []string `json:"steps,omitempty"`
	// Each is a glob, and Files what it matched at start.
	Each  string   `json:"each,omitempty"`
	Files []string `json:"files,omitempty"`
	// Inline is a list that a loop plan holds itself, as a JSON array. It has no place for marks.
	Inline string `json:"inline,omitempty"`
	// Added are the follow-ups, which come after the rest.
	Added []AddedItem `json:"added,omitempty"`
	// Share, if set, holds the keys of the only items that this loop takes.
	Share []string `json:"share,omitempty"`
	// PRD adds the routine of a PRD pass to the prompt.
	PRD bool `json:"prd,omitempty"`
}

// BarePromise drops the tag from a promise that was written with it.
func BarePromise(text string) string {
	text = strings.TrimSpace(text)
	if inner, tagged := strings.CutPrefix(text, "<promise>"); tagged && strings.HasSuffix(inner, "</promise>") {
		return strings.TrimSpace(strings.TrimSuffix(inner, "</promise>"))
	}
	return text
}

// Headline is the first line of the task.
func (t Terms) Headline() string {
	line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(t.Task, t.TaskFile)), "\n")
	return strings.TrimSuffix(strings.Join(strings.Fields(line), " "), ".")
}

// HasEvidence reports whether anything but the agent's word bears on the decision.
func (t Terms) HasEvidence() bool {
	return len(t.Verify)+len(t.Until)+len(t.Protect) > 0 ||
		t.Criteria != nil || t.Score != nil || t.Queue != nil || t.Rollback || t.Hypothesis || t.Review != nil ||
		t.Branch != ""
}

// Timeout is how long one check may take.
func (t Terms) Timeout() time.Duration { return cmp.Or(t.CheckTimeout, DefaultCheckTimeout) }

// Tag is the exact text that declares the promise.
func (t Terms) Tag() string { return "<promise>" + t.Promise + "</promise>" }
