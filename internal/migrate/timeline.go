package migrate

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/work"
)

// Release 0.2.0 kept lists of whose file is whose in the loop's record. They go to its checkpoints.

// oldBase is the start, or a resume after edits by the user. Except has the files that they edited later.
type oldBase struct {
	loop.Checkpoint
	Except    []string
	Overtaken bool
}

func (c *conversion) convertTimeline() error {
	var old struct {
		Branch   struct{ Changed, Users, Prepared []string }
		Progress struct{ Earlier []oldBase }
	}
	if err := json.Unmarshal([]byte(c.stored.Raw), &old); err != nil {
		return err
	}
	bases := old.Progress.Earlier
	if len(bases) > 0 {
		// No edit of the user's came after the last, so its exceptions are a reviewer's.
		c.Progress.First, c.Progress.Reviewed = bases[0].Checkpoint, bases[len(bases)-1].Except
	}
	project, err := work.Open(c.Root)
	if err != nil {
		return nil
	}
	if len(bases) > 1 {
		c.Progress.First = c.withUsersEdits(project, bases)
		// A resume had made its own checkpoint the original, while those before it still counted.
		open := slices.IndexFunc(bases, func(b oldBase) bool { return !b.Overtaken })
		if open >= 0 && c.Progress.Original.Name == bases[len(bases)-1].Name {
			c.Progress.Original = c.withUsersEdits(project, bases[open:])
		}
	}

	folder := filepath.Join(project.Records(), c.ID)
	start, _ := os.ReadFile(filepath.Join(folder, "0"))
	users := map[string]bool{}
	for _, name := range slices.Concat(uncommittedIn(string(start)), old.Branch.Users) {
		users[name] = !slices.Contains(old.Branch.Prepared, name) || slices.Contains(old.Branch.Users, name)
	}
	names, _ := fs.Glob(os.DirFS(folder), "[^.]*")
	for _, name := range names {
		if err := c.addOwners(filepath.Join(folder, name), users, old.Branch.Changed); err != nil {
			return err
		}
	}
	return nil
}

// withUsersEdits is the first of some bases, with each file that the user edited as the resume after that found it.
func (c *conversion) withUsersEdits(project *work.Repo, bases []oldBase) loop.Checkpoint {
	held := bases[0].Checkpoint
	for i, next := range bases[1:] {
		edited := slices.DeleteFunc(slices.Clone(bases[i].Except), func(name string) bool {
			return slices.Contains(next.Except, name)
		})
		// With a checkpoint gone, the edit counts as the agent's.
		held, _ = project.WithFilesOf(c.ID, held, next.Checkpoint, edited)
	}
	return held
}

// addOwners says in a record whose its uncommitted files are, and in the last whether they were left to the user.
func (c *conversion) addOwners(file string, users map[string]bool, agents []string) error {
	data, err := os.ReadFile(file)
	record, added := string(data), ""
	if err != nil || valueOf(record, "at")+valueOf(record, "owner") != "" {
		return err
	}
	isLast := filepath.Base(file) == c.Progress.Last.Name
	if isLast && c.atRest && c.Progress.Last.Tree == c.Progress.Tree {
		added = fmt.Sprintf("at \"%d %d\"\nstopped \"true\"\n", c.Pass, c.Resumes)
	}
	for _, name := range uncommittedIn(record) {
		owner := work.Agent
		switch {
		case c.Terms.Branch == "":
			continue
		case isLast && slices.Contains(agents, name):
		case covers(users, name):
			continue
		case isLast, filepath.Base(file) == "0":
			owner = work.Setup
		}
		added += "owner " + strconv.Quote(string(owner)+" "+name) + "\n"
	}
	if added == "" {
		return nil
	}
	return disk.Replace(file, []byte(record+added))
}

func uncommittedIn(record string) (names []string) {
	for line := range strings.SplitSeq(record, "\n") {
		key, value, _ := strings.Cut(line, " ")
		if name, err := strconv.Unquote(value); err == nil && (key == "dirty" || key == "excluded") {
			names = append(names, path.Clean(name))
		}
	}
	return names
}

// covers reports whether a set has a file, or one of its folders.
func covers(set map[string]bool, name string) bool {
	return name != "." && name != "/" && (set[name] || covers(set, path.Dir(name)))
}
