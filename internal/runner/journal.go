package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// attempt is one try at one item, or at the task as a whole when Key is empty.
type attempt struct {
	Key     string `json:"key,omitempty"`
	ID      string `json:"id,omitempty"`
	Subject string `json:"subject"`
	// The attempt's work is the change from Base to Tip. Tip is empty until the work is committed.
	Base string `json:"base"`
	Tip  string `json:"tip,omitempty"`
	// Marked means that the agent marked the item in its copy of the plan.
	Reply  loop.Reply `json:"reply,omitzero"`
	Marked bool       `json:"marked,omitempty"`
	// Plan is set when the agent added items, and Notes when it wrote to the progress file.
	Plan  *edit `json:"plan,omitempty"`
	Notes *edit `json:"notes,omitempty"`
	// Unmergeable names the places with work that no commit can carry, such as a submodule.
	Unmergeable []string `json:"stranded,omitempty"`

	Branch     string `json:"branch,omitempty"`
	Stage      stage  `json:"stage,omitempty"`
	Conflicted bool   `json:"conflicted,omitempty"`
	// Dir is the attempt's worktree, for as long as it may have one.
	Dir string `json:"dir,omitempty"`
}

// resultFile is where a worker leaves its finished attempt, since only fan-in writes the ledger.
func (a *attempt) resultFile() string { return a.Dir + ".result" }

// readResult takes up what the worker left, and reports whether it left anything.
func (a *attempt) readResult() bool {
	data, err := os.ReadFile(a.resultFile())
	return err == nil && json.Unmarshal(data, a) == nil
}

type stage string

const (
	working stage = "working"
	// A finished attempt waits for fan-in.
	finished stage = "finished"
	// The next attempt builds on an unfinished one, and starts afresh after a rejected one.
	unfinished stage = "unfinished"
	rejected   stage = "rejected"
	merged     stage = "merged"
)

// pendingMerge is an attempt being judged in the main tree.
type pendingMerge struct {
	Branch string `json:"branch"`
	// Pass is the number of passes finished before it. A higher count means that it was judged.
	Pass int `json:"pass"`
	// Verdict is the attempt's stage once its pass is counted.
	Verdict stage `json:"verdict"`
	// Before and After are the main tree's commits, and Files the edits to the owned files.
	Before string          `json:"before,omitempty"`
	After  string          `json:"after,omitempty"`
	Files  map[string]edit `json:"files,omitempty"`
	// Saved names the undo with the files in Unusual, which git could not write again as they were.
	Saved   string   `json:"saved,omitempty"`
	Unusual []string `json:"unusual,omitempty"`
	// Into is the main tree's branch. Release 0.1.0 did not note it.
	Into *string `json:"into,omitempty"`
}

type itemFeedback struct {
	Feedback []string     `json:"feedback,omitempty"`
	Failures []loop.Check `json:"failures,omitempty"`
}

// journal is written before each step that a kill could leave half done. It is kept outside the work tree.
type journal struct {
	Loop     string            `json:"loop"`
	Source   *loop.QueueSource `json:"source"`
	Attempts []*attempt        `json:"attempts"`
	Merge    *pendingMerge     `json:"trial,omitempty"`
	// Feedback are what each item's next attempt must know about its last.
	Feedback map[string]itemFeedback `json:"lessons,omitempty"`
	// CheckOutput is what the checks left uncommitted in the main tree.
	CheckOutput fileHashes `json:"residue,omitempty"`
	// Started numbers the attempts.
	Started int `json:"started"`
	// Origin is the commit that the loop began at, and Shipped a shard's merged attempts, in order.
	Origin  string    `json:"origin"`
	Shard   bool      `json:"shard,omitempty"`
	Bundled []attempt `json:"shipped,omitempty"`

	folder string
}

func (l *journal) path() string { return filepath.Join(l.folder, "ledger.json") }

func readJournal(folder string) (*journal, error) {
	l := &journal{folder: folder}
	data, err := os.ReadFile(l.path())
	if err == nil {
		err = json.Unmarshal(data, l)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s: %w\nRemove it; unmerged work is on the branches under ralph-loop/", l.path(), err)
	}
	return l, nil
}

func (l *journal) save() error { return writeJSON(l.path(), l) }

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return disk.Replace(path, data)
}

func (l *journal) onBranch(branch string) *attempt {
	return l.Attempts[slices.IndexFunc(l.Attempts, func(a *attempt) bool { return a.Branch == branch })]
}

// latest returns an item's most recent attempt, or nil.
func (l *journal) latest(key string) (found *attempt) {
	for _, a := range l.Attempts {
		if a.Key == key {
			found = a
		}
	}
	return found
}
