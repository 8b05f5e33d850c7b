package migrate

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// convertCheckpoints gives release 0.1.0's checkpoints, and a loop that it began, what later ones have.
func (c *conversion) convertCheckpoints() error {
	project, err := work.Open(c.Root)
	if err != nil {
		return nil
	}
	repo, err := git.Open(c.Root)
	if err == nil {
		err = importRefs(repo, project)
	}
	if err != nil {
		return err
	}
	// These only made the next checkpoint quick.
	_ = os.RemoveAll(filepath.Join(repo.GitDir, "ralph-loop"))
	for _, cache := range []string{"seen", "listing", "none-hidden"} {
		_ = os.Remove(filepath.Join(filepath.Dir(project.Records()), cache))
	}
	// old has the loop's own checkpoints of that release, which kept no file modes.
	var old []loop.Checkpoint
	folder := filepath.Join(project.Records(), c.ID)
	names, _ := fs.Glob(os.DirFS(folder), "[^.]*")
	for _, name := range names {
		record, err := c.convertMoment(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if mode := valueOf(record, "mode"); mode == "" || mode == "0" {
			tree, head := valueOf(record, "tree"), valueOf(record, "parent")
			old = append(old, loop.Checkpoint{Name: name, Tree: tree, Head: head})
		}
	}
	if len(old) > 0 {
		c.Progress.Start = cmp.Or(c.Progress.Start, "0")
		c.findRejected(repo, old)
		c.findHeads(old)
		c.nameGood(old)
		c.noteLast(repo, project)
		c.holdToChecks(old)
	}
	return nil
}

// convertMoment says in a record where the loop stood. With no count of items there, the journal tells which were done.
func (c *conversion) convertMoment(path string) (record string, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	record = string(data)
	stored := valueOf(record, "moment")
	moment := loop.Moment{Pass: c.Pass, Score: c.Progress.Scores.Current}
	if pass, err := strconv.Atoi(filepath.Base(path)); err == nil {
		moment = loop.Moment{Pass: max(pass-1, 0), Score: c.Progress.Scores.Baseline}
	}
	if stored != "" {
		if json.Unmarshal([]byte(stored), &moment) != nil || moment.Items == 0 || len(c.renamed) == 0 {
			return record, nil
		}
		moment.Items = 0
	}
	if data, err = json.Marshal(moment); err != nil {
		return "", err
	}
	record = strings.Replace(record, "moment "+strconv.Quote(stored)+"\n", "", 1)
	record += "moment " + strconv.Quote(string(data)) + "\n"
	return record, disk.Replace(path, []byte(record))
}

// findRejected notes the parallel passes that were taken back. That was not recorded, but they are not in the branch.
func (c *conversion) findRejected(repo git.Repo, old []loop.Checkpoint) {
	tip, err := repo.Resolve(cmp.Or(c.Progress.Good.Branch, "HEAD"))
	if err != nil || c.runFile(workLogFile).Get("loop").Str != c.ID {
		return
	}
	c.rejected = map[int]bool{}
	for _, saved := range old {
		if pass, err := strconv.Atoi(saved.Name); err == nil && !repo.Contains(tip, saved.Head) {
			c.rejected[pass] = true
		}
	}
}

// findHeads notes where git stood before each pass. What was committed after that is what an undo has to revert.
func (c *conversion) findHeads(old []loop.Checkpoint) {
	c.heads = map[int]string{}
	for pass := range c.Pass {
		c.heads[pass+1] = c.heads[pass]
		for _, saved := range old {
			if saved.Name == strconv.Itoa(pass) && !c.rejected[pass] {
				c.heads[pass+1] = saved.Head
			}
		}
	}
}

// nameGood finds the checkpoint that a rollback returns to, which was known by its tree alone.
func (c *conversion) nameGood(old []loop.Checkpoint) {
	good := &c.Progress.Good
	same := slices.DeleteFunc(slices.Clone(old), func(saved loop.Checkpoint) bool { return saved.Tree != good.Tree })
	if good.Name != "" || len(same) == 0 {
		return
	}
	// Passes that changed nothing share a tree. One on the same commit is best, and "next" is soon overwritten.
	rank := func(saved loop.Checkpoint) string {
		return strconv.FormatBool(saved.Head != good.Head) + strconv.FormatBool(saved.Name == "next")
	}
	good.Name = slices.MinFunc(same, func(a, b loop.Checkpoint) int { return cmp.Compare(rank(a), rank(b)) }).Name
}

// noteLast says where git stood before the pass under way. What it did before now must not be held against that.
func (c *conversion) noteLast(repo git.Repo, project *work.Repo) {
	if last := &c.Progress.Last; last.Tree == "" {
		moves, _ := repo.Run("rev-list", "--walk-reflogs", "--count", "HEAD", "--")
		*last = c.Progress.Good
		last.Moves, _ = strconv.Atoi(moves)
		last.Stashes = project.Stashes()
	}
}

// holdToChecks holds later claims to the checks as the last good pass left them. Before that, the agent's edits
// cannot be told from the user's. Work on an item counts from the loop's start.
func (c *conversion) holdToChecks(old []loop.Checkpoint) {
	start := slices.IndexFunc(old, func(saved loop.Checkpoint) bool { return saved.Name == "0" })
	if !c.Pinned || start < 0 || c.Progress.Good.Name == "" || c.Progress.Original.Name != "" {
		return
	}
	c.Progress.HoldTo(c.Progress.Good)
	c.Progress.Accepted, c.atRest = old[start], !c.Status.Active()
	inHand := func(item loop.ItemState) bool { return item.Key == c.Work.Current && item.Attempts > 0 }
	if c.Progress.BeforeItem.Name == "" && slices.ContainsFunc(c.Work.Items, inHand) {
		c.Progress.BeforeItem = c.Progress.Last
		c.Progress.BeforeItem.Tree = old[start].Tree
	}
}
