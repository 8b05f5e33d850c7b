package suite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/mutant"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/project"
	"ralph-loop/internal/secret"
)

const (
	mostMutants = 5
	// A mutant that takes this much longer than the check did, and at least so long, is taken to hang.
	mutantSlowness, mutantTime = 5, 30 * time.Second
)

var errNoOldSource = errors.New("it takes git, and a loop that was started by a command")

// tryMutants finds out whether tests that only lacked a name on the old source assert anything about the new.
func (e *experiment) tryMutants(ctx context.Context) (loop.Basis, error) {
	const lackedNames = "on the old source the new tests fail only for a missing name or a failed build, and "
	mutants := mutant.Pick(e.sources, strings.Join(e.tests, "\n"), mostMutants)
	if len(mutants) == 0 {
		return loop.NothingShown(lackedNames + "no fault could be put into the new lines to try them"), nil
	}
	run, patience := e.Run, max(mutantTime, mutantSlowness*time.Duration(e.check.Millis)*time.Millisecond)
	e.Run = func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check {
		ctx, cancel := proc.WithTimeout(ctx, patience)
		defer cancel()
		if err := e.removeEnvFiles(); err != nil {
			c.Result, c.Cause = loop.Unavailable, loop.AsReason(err)
			return c
		}
		return run(ctx, dir, append(env, withoutSecrets()...), c)
	}
	var sawPass bool
	var shown loop.Basis
	for _, m := range mutants {
		result, fails := e.failsWith(ctx, version{m.Path: fork.File{Content: m.Content, Mode: e.now(m.Path).Mode}})
		sawPass = sawPass || !fails && result.Result != loop.Unavailable
		caughtBy := slices.DeleteFunc(result.FailedTests, func(test string) bool {
			return !slices.Contains(e.failed, test) && len(e.ofTheWork([]string{test})) == 0
		})
		// Where the runner names tests, a failure that names none is a linter's.
		isNamed := len(e.failed)+len(result.FailedTests) > 0
		if fails && result.Fault == "" && (!isNamed || len(caughtBy) > 0) {
			m.Path = e.fromStart(m.Path)
			shown = loop.CaughtMutant(e.check.Command, caughtBy, m.Place())
			break
		}
	}
	if !sawPass && e.control(ctx) != nil {
		const lacking = "they do not pass in a copy without env files and secrets, where faults are tried"
		return loop.NothingShown(lackedNames + lacking), e.err
	}
	if shown.Verdict == "" {
		tried := loop.Count(len(mutants), "fault")
		shown = loop.NothingShown(lackedNames + "caught none of " + tried + " put into the new lines")
	}
	return shown, e.err
}

// withoutSecrets empties the variables that hold one, since a mutant is code that nobody wrote.
func withoutSecrets() (env []string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); secret.IsVariable(name) {
			env = append(env, name+"=")
		}
	}
	return env
}

// removeEnvFiles takes those that git ignores out of the copy.
func (e *experiment) removeEnvFiles() error {
	return filepath.WalkDir(e.copy.Top, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(e.copy.Dir, path)
		switch name = filepath.ToSlash(name); {
		case err != nil:
			return err
		case entry.IsDir() && (project.IsInstalled(name+"/") || project.IsCache(name) || project.IsRecord(name)):
			return filepath.SkipDir
		case !entry.IsDir() && secret.IsEnvFile(entry.Name()) && !e.present[name]:
			return os.Remove(path)
		}
		return nil
	})
}
