package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
	"ralph-loop/state"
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
	// Steps are the item's there, if it has several and the agent changed that copy.
	Steps []loop.Step `json:"steps,omitempty"`
	// Plan is set when the agent added items, and Notes when it wrote to the progress file.
	Plan  *edit `json:"plan,omitempty"`
	Notes *edit `json:"notes,omitempty"`
	// Unmergeable names the places with work that no commit can carry, such as a submodule.
	Unmergeable []string `json:"stranded,omitempty"`

	Branch     string `json:"branch,omitempty"`
	Stage      stage  `json:"stage,omitempty"`
	Conflicted bool   `json:"conflicted,omitempty"`
	// Landed is set if a kill came between its merge and the record of its pass.
	Landed *landing `json:"landed,omitempty"`
	// Dir is the attempt's worktree, for as long as it may have one.
	Dir string `json:"dir,omitempty"`

	// movedPlan is where the agent moved its copy of the plan to.
	movedPlan string

	// Worker is the number of the one that made it, from 1.
	Worker int `json:"worker,omitempty"`
	// Host is the one that did the work, for the record of an attempt that another process judges.
	Host string `json:"host,omitempty"`

	// fork is that in Dir.
	fork *fork.Fork
	turn agentTurn
	// proofs are what its judgements have gathered, and checkTime what its worker's spent in checks.
	proofs    judge.Proofs
	checkTime loop.Usage
	// credentials are those that its commit left out.
	credentials loop.Credentials
	// afterConflict means that the item's last attempt met one.
	afterConflict bool
}

// landing is a move of the user's branch.
type landing struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func (a *attempt) isOnBranch() bool { return a.Landed != nil && a.Landed.After != a.Landed.Before }

// number counts the loop's attempts in the order of their start.
func (a *attempt) number() int {
	number, _ := strconv.Atoi(a.Branch[len(strings.TrimRight(a.Branch, "0123456789")):])
	return number
}

// A worker cannot write the work log, so it keeps files beside its worktree: the hashes of what is there already,
// which exists once the worktree is ready for the agent, and its finished attempt.
func (a *attempt) setupList() string  { return a.Dir + ".setup" }
func (a *attempt) resultFile() string { return a.Dir + ".result" }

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

// pendingMerge is a judged attempt, on its way into the checkout.
type pendingMerge struct {
	Branch string `json:"branch"`
	// Pass is the number of passes finished before it. A higher count means that it was recorded.
	Pass int `json:"pass"`
	// Verdict is the attempt's stage once its pass is counted.
	Verdict stage `json:"verdict"`
	landing
	// Files are the edits to the shared files.
	Files map[string]edit `json:"files,omitempty"`
}

// itemFeedback is what an item's next attempt must know about its last.
type itemFeedback struct {
	Feedback loop.Notices `json:"forAgent,omitempty"`
	Failures []loop.Check `json:"failures,omitempty"`
}

// workLog is written before each step that a kill could leave half done. It is kept outside the work tree.
type workLog struct {
	Loop     string                  `json:"loop"`
	Source   *loop.QueueSource       `json:"source"`
	Attempts []*attempt              `json:"attempts"`
	Merge    *pendingMerge           `json:"trial,omitempty"`
	Feedback map[string]itemFeedback `json:"lessons,omitempty"`
	// Fork is the folder of fan-in's, while there is one.
	Fork string `json:"checkTree,omitempty"`
	// Started numbers the attempts.
	Started int `json:"started"`
	// Origin is the commit that the loop began at, and Bundled a shard's merged attempts, in order.
	Origin  string    `json:"origin"`
	Shard   bool      `json:"shard,omitempty"`
	Bundled []attempt `json:"shipped,omitempty"`

	folder string
}

func (w *workLog) path() string { return filepath.Join(w.folder, "ledger.json") }

func readWorkLog(store *state.Store) (*workLog, error) {
	folder, err := store.RunnerFolder()
	if err != nil {
		return nil, err
	}
	w := &workLog{folder: folder}
	if err := readJSON(w.path(), w); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, text.Hint(fmt.Errorf("cannot read %s: %w", w.path(), disk.Cause(err)),
			"Remove it; unmerged work is on the branches under ralph-loop/")
	}
	return w, nil
}

func (w *workLog) save() error { return writeJSON(w.path(), w) }

// halfDone reports whether a merge, a worktree or a merged branch is still to be dealt with.
func (w *workLog) halfDone() bool {
	return w.Merge != nil || w.Fork != "" ||
		slices.ContainsFunc(w.Attempts, func(a *attempt) bool { return a.Dir != "" || a.Stage == merged })
}

func (w *workLog) listUnmerged(display *Display) {
	for _, a := range w.Attempts {
		if !a.isOnBranch() {
			display.Note("Not merged, and kept on the branch " + a.Branch + ": " + a.Subject)
		}
	}
	// Earlier runs may have kept some too.
	kept, _ := os.ReadDir(filepath.Join(w.folder, state.WorkersFolder))
	for _, entry := range kept {
		if dir := filepath.Join(w.folder, state.WorkersFolder, entry.Name()); entry.IsDir() {
			display.Note("A worktree is kept, with work that cannot be merged. Once you have what you need of it: " +
				"git worktree remove --force " + text.ShellWord(dir))
		}
	}
}

func (w *workLog) onBranch(branch string) *attempt {
	return w.Attempts[slices.IndexFunc(w.Attempts, func(a *attempt) bool { return a.Branch == branch })]
}

// latest returns an item's most recent attempt, or nil.
func (w *workLog) latest(key string) (found *attempt) {
	for _, a := range w.Attempts {
		if a.Key == key {
			found = a
		}
	}
	return found
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return disk.Replace(path, data)
}
