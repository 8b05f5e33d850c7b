package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/state"
)

// Looking for old logs costs more than a quick check does, so it is done only now and then.
const (
	trimAfterBytes  = 1 << 20
	trimAfterPasses = 10
)

// runChecks runs the checks that have no result yet. A failure gets a second run if retry, which may be nil, says so.
func runChecks(ctx context.Context, store *state.Store, s loop.State, checks []loop.Check, label string, retry func(loop.Check) bool) []loop.Check {
	self, _ := os.Executable()
	runner := check.Runner{
		Root: store.Root, Timeout: s.Terms.Timeout(),
		CreateLog: func(name string) (*os.File, error) { return store.Create(s.ID, name) },
	}
	var logged int64
	for i, due := range checks {
		if due.Result != "" || ctx.Err() != nil {
			continue
		}
		runner.Env = []string{loop.ItemVariable + "=" + due.Item, "RALPH_LOOP_BIN=" + self, pathFor(s)}
		log := "pass-" + label + "-check-" + strconv.Itoa(i+1)
		result := runner.Run(ctx, due, log+".log")
		if result.Result == loop.Failed && retry != nil && retry(result) {
			if again := runner.Run(ctx, due, log+"-retry.log"); again.Result == loop.Passed {
				result, result.Flaky = again, true
			}
		}
		if info, err := os.Stat(result.Log); err == nil {
			logged += info.Size()
		}
		if relative, err := filepath.Rel(store.Root, result.Log); err == nil {
			result.Log = filepath.ToSlash(relative)
		}
		checks[i] = result
	}
	if len(checks) > 0 && (logged >= trimAfterBytes || s.Pass%trimAfterPasses == 0) {
		store.TrimLogs(s.ID, "pass-"+strings.TrimSuffix(label, "-restored")+"-")
	}
	return checks
}

// pathFor is the PATH of a loop's commands: that of the terminal which they were given in, and then our own.
func pathFor(s loop.State) string { return "PATH=" + joinPaths(s.Path, os.Getenv("PATH")) }

// joinPaths returns a PATH with the folders of first, and then those that only second has.
func joinPaths(first, second string) string {
	folders := filepath.SplitList(first)
	for _, folder := range filepath.SplitList(second) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}
