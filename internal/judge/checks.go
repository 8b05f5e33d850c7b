package judge

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// Looking for old logs costs more than a quick check does, so it is done only now and then.
const (
	trimAfterBytes  = 1 << 20
	trimAfterPasses = 10
)

// Checker runs a loop's checks.
type Checker struct {
	Store *state.Store
	// Label names their logs. Without one they leave none.
	Label string
	// retry, if set, says whether a failure gets a second run.
	Retry func(loop.Check) bool
	// dir, if set, is a copy of the project to run them in, and env what they need there.
	dir string
	env []string
}

// Run runs the checks that have no result yet.
func (c Checker) Run(ctx context.Context, s loop.State, checks []loop.Check) []loop.Check {
	self, _ := os.Executable()
	runner := check.Runner{
		Root: cmp.Or(c.dir, c.Store.Root), Shell: s.Shell, Timeout: s.Terms.Timeout(),
	}
	if c.Label != "" {
		runner.CreateLog = func(name string) (*os.File, error) { return c.Store.Create(s.ID, name) }
	}
	var logged int64
	place := fork.Of(runner.Root)
	for i, due := range checks {
		if due.Result != "" || ctx.Err() != nil {
			continue
		}
		runner.Env = []string{loop.ItemVariable + "=" + due.Item, "RALPH_LOOP_BIN=" + self, PathFor(s)}
		if worker, inFork := c.Store.Worker(); inFork {
			runner.Env = append(runner.Env, host.WorkerVariable+"="+strconv.Itoa(worker))
		}
		moved, env := place.Check(due.Command)
		runner.Env = slices.Concat(runner.Env, env, c.env)
		run := func(log string) loop.Check {
			there := due
			there.Command = moved
			result := runner.Run(ctx, there, log)
			result.Command = due.Command
			meter(ctx, result)
			return result
		}
		log := "pass-" + c.Label + "-check-" + strconv.Itoa(i+1)
		result := run(log + ".log")
		if result.Result == loop.Failed && c.Retry != nil && c.Retry(result) {
			if again := run(log + "-retry.log"); again.Result == loop.Passed {
				result = again
				result.Flaky = true
			} else {
				result = result.FailedTwice(again)
			}
		}
		if info, err := os.Stat(result.Log); err == nil {
			logged += info.Size()
		}
		if relative, inside := disk.Below(c.Store.Checkout().Root, result.Log); inside {
			result.Log = filepath.ToSlash(relative)
		}
		checks[i] = result
	}
	if len(checks) > 0 && c.Label != "" && (logged >= trimAfterBytes || s.Pass%trimAfterPasses == 0) {
		pass, _, _ := strings.Cut(c.Label, "-")
		c.Store.TrimLogs(s.ID, "pass-"+pass+"-")
	}
	return checks
}

// PathFor is the PATH of a loop's commands: that of the terminal which they were given in, and then our own.
func PathFor(s loop.State) string { return "PATH=" + JoinPaths(s.Path, os.Getenv("PATH")) }

// JoinPaths returns a PATH with the folders of first, and then those that only second has.
func JoinPaths(first, second string) string {
	folders := filepath.SplitList(first)
	for _, folder := range filepath.SplitList(second) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// largestScript keeps a data file that a command names from being searched.
const largestScript = 1 << 20

// PerItemCommands picks the checks that ask about one item from inside a script: they name a file, or
// a task runner's file, that reads the item's variable.
func PerItemCommands(root string, s loop.State) []string {
	namesScript := func(word string) bool { return readsItem(disk.Resolve(root, scriptOf(word))) }
	return slices.DeleteFunc(slices.Concat(s.Terms.Verify, s.Terms.Until, s.Work.Gates), func(command string) bool {
		return !slices.ContainsFunc(wordsOf(command), namesScript)
	})
}

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|()<>", r) })
}

func scriptOf(word string) string {
	switch word {
	case "make":
		return "Makefile"
	case "just":
		return "justfile"
	}
	return os.ExpandEnv(word)
}

func readsItem(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return false
	}
	text, _ := os.ReadFile(path)
	return bytes.Contains(text, []byte(loop.ItemVariable))
}
