package suite

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/mutant"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// Show finds out whether a question's checks show the work: whether, as they are now, they fail on the old source.
// An error says why that could not be tried. A claim without Old has no old source, and can be shown only by what
// was seen to fail.
func Show(ctx context.Context, claim Claim, q loop.Question) (loop.Basis, error) {
	claim = claim.widened()
	b := bench{claimFiles: newClaimFiles(claim)}
	defer b.close()
	var all []*experiment
	for _, c := range q.Checks {
		e := newExperiment(&b, c, q.Before)
		if basis, seen := e.seenToFail(q.Failed); seen {
			return basis, nil
		}
		all = append(all, e)
	}
	if err := b.claimFiles.err; err != nil {
		return loop.Basis{}, err
	}
	// A check with new tests is the likeliest to show something: a known runner's, and then one that may run them.
	promise := func(e *experiment) int { return min(len(e.tests), 1) * (1 + min(len(e.reach.languages), 1)) }
	slices.SortStableFunc(all, func(x, y *experiment) int { return promise(y) - promise(x) })
	var first loop.Basis
	var obstacle error
	var weak *experiment
	for _, e := range all {
		basis, err := e.tryOldSource(ctx)
		switch {
		case basis.Verdict == loop.Verified:
			return basis, nil
		case err != nil && obstacle == nil:
			obstacle = err
		case e.needsNewNames && (weak == nil || len(weak.failed) == 0 && len(e.failed) > 0):
			weak = e
		case first.Verdict == "":
			first = basis
		}
	}
	if weak != nil {
		return weak.tryMutants(ctx)
	}
	return first, obstacle
}

// experiment is one check, with the work's files sorted into the check's own and the source under test.
type experiment struct {
	*bench
	trial
	// before is the check's result on the files that the work began with, if it ran there.
	before loop.Check
	// old puts the source back, and own the check's scripts and settings. sources has what the work made of the former.
	old, own version
	sources  []mutant.Source
	// tests has the lines of tests that the work added or changed, each with those around it that may name it.
	tests []string
	// ownChanged means that the check is not as it was, and inNewModule that it has tests which the old source
	// would not even build.
	ownChanged, inNewModule bool
	// needsNewNames means that the tests cannot run on the old source. failed are those that say so.
	needsNewNames bool
	failed        []string
}

func newExperiment(b *bench, c loop.Check, before []loop.Check) *experiment {
	e := &experiment{bench: b, trial: trial{check: c, reach: b.follow(c.Command)}, old: version{}, own: version{}}
	i := slices.IndexFunc(before, func(was loop.Check) bool { return was.Command == c.Command })
	if i >= 0 && !c.PerItem {
		e.before = before[i]
	}
	for _, name := range slices.Sorted(maps.Keys(b.changed)) {
		if !project.IsInstalled(name) {
			e.sort(name, b.old(name), b.now(name))
		}
	}
	return e
}

// sort adds a changed file to the check's side or to the source's.
func (e *experiment) sort(name string, old, now fork.File) {
	r := e.reach
	switch {
	case old.Mode.IsDir() || now.Mode.IsDir():
		// A submodule.
	case r.isTestOf(name) || slices.Contains(r.written, name):
		e.noteTests(name, old.Content, now.Content)
	case !e.exempt(name) && r.owns(name), project.ListsDependencies(name) && r.runsTests():
		e.ownChanged, e.own[name] = true, old
	case r.hasInlineTests(name, e.nowText) && inlineTests(old.Content) != inlineTests(now.Content):
		e.noteTests(name, inlineTests(old.Content), inlineTests(now.Content))
		e.inNewModule = e.inNewModule || !e.existed(name)
		// The tests of both versions are the same, so that only the rest counts as new.
		e.addSource(name, fork.File{Content: withOldTests(now.Content, old.Content), Mode: now.Mode}, now)
	default:
		e.addSource(name, old, now)
	}
}

func (e *experiment) addSource(name string, old, now fork.File) {
	e.old[name] = old
	if now.Mode.IsRegular() {
		e.sources = append(e.sources, mutant.Source{Path: name, Old: old.Content, Now: now.Content})
	}
}

func (e *experiment) noteTests(name, old, now string) {
	e.ownChanged, e.tests = true, append(e.tests, name)
	lines := strings.Split(now, "\n")
	for _, at := range mutant.NewLines(old, lines) {
		for _, place := range append(mutant.Enclosing(lines, at), at) {
			e.tests = append(e.tests, lines[place])
		}
	}
}

// seenToFail returns the proof that no run could add to. A check of the outside world has failed, or there is no old
// source to try, and the same tests failed twice on it. Elsewhere that may have been for want of a server or a package.
func (e *experiment) seenToFail(failedSince []string) (loop.Basis, bool) {
	tests, failed := e.before.FailsBeyond(e.check)
	if e.asksOutside() {
		failed = failed || slices.Contains(failedSince, e.check.Command)
	} else {
		failed = failed && e.Old == nil && e.before.Fault != loop.Unbuilt
	}
	return loop.FailedBefore(e.check.Command, tests), failed
}

// asksOutside reports a check that uses no file of the project but its scripts, and asks a server or a file elsewhere.
func (e *experiment) asksOutside() bool {
	r, lines := e.reach, []string{e.check.Command}
	for name := range r.named {
		if !r.read[name] {
			return false
		}
		lines = append(lines, e.nowText(name))
	}
	isElsewhere := func(word string) bool {
		name, isAbsolute := r.fromRoot(os.ExpandEnv(word))
		return isAbsolute && !filepath.IsLocal(name) && word != os.DevNull
	}
	words := slices.Concat(shell.Invocations(strings.Join(lines, "\n"))...)
	return !r.runsCode() && !e.ownChanged &&
		(r.runs("gh curl ralph-loop $RALPH_LOOP_BIN") || slices.ContainsFunc(words, isElsewhere))
}

func (e *experiment) tryOldSource(ctx context.Context) (loop.Basis, error) {
	_, failedBefore := e.before.FailsBeyond(e.check)
	if failedBefore && len(e.tests) == 0 {
		// What mended it may be a dependency or a setting, which the guard on old tests has let pass.
		e.old = e.old.with(e.own)
	}
	switch {
	case e.Old == nil:
		return loop.Basis{}, errNoOldSource
	case len(e.old) == 0 && !e.ownChanged:
		return loop.NothingShown("no file was changed"), nil
	case len(e.old) == 0:
		return loop.NothingShown("only the checks' own files were changed"), nil
	case !e.ownChanged && e.before.Result == loop.Passed:
		return loop.NothingShown("they passed before it, and have no new test"), nil
	}
	if err := e.admit(ctx, e.trial); err != nil {
		return loop.Basis{}, err
	}
	result, fails := e.failsWith(ctx, e.old)
	e.failed = result.FailedTests
	// The user's own tests may well wait for a name.
	sameAsBefore := failedBefore && (len(e.tests) == 0 || slices.ContainsFunc(e.failed, e.failedBefore))
	// A test may ask whether a name exists, and then fails as if for a wrong result.
	lacksName := result.Fault != "" || mutant.UseNewName(e.sources, strings.Join(e.tests, "\n"))
	e.needsNewNames = fails && len(e.tests) > 0 && lacksName && !sameAsBefore || !fails && e.inNewModule
	switch {
	case e.err != nil:
		return loop.Basis{}, e.err
	case result.Result == loop.Unavailable:
		return loop.NothingShown("on the old source, " + result.Problem()), nil
	case !fails || e.needsNewNames:
		return loop.NothingShown("they pass on the old source too"), nil
	case sameAsBefore:
		return loop.FailedBefore(e.check.Command, e.failed), nil
	}
	return e.confirm(ctx)
}

func (e *experiment) failedBefore(test string) bool {
	return slices.Contains(e.before.FailedTests, test)
}

// confirm rules out that the failure on the old source was chance, or the copy's doing.
func (e *experiment) confirm(ctx context.Context) (loop.Basis, error) {
	shownBy := e.ofTheWork(e.failed)
	// Even a test of the work may have failed only for want of data that was too large to copy.
	if len(shownBy) > 0 && len(shownBy) == len(e.failed) && len(e.copy.Lacks) == 0 {
		return loop.FailedBefore(e.check.Command, shownBy), nil
	}
	if len(shownBy) == 0 {
		again, fails := e.failsWith(ctx, e.old)
		shownBy = minus(again.FailedTests, minus(again.FailedTests, e.failed))
		if !fails || len(shownBy) == 0 && len(e.failed) > 0 {
			return loop.NothingShown("they failed on the old source only once in two runs"), e.err
		}
	}
	if err := e.control(ctx); err != nil {
		return loop.Basis{}, err
	}
	return loop.FailedBefore(e.check.Command, shownBy), nil
}

// control makes sure that the check holds in the copy when nothing is replaced.
func (e *experiment) control(ctx context.Context) error {
	result, fails := e.failsWith(ctx, nil)
	if e.err == nil && (fails || result.Result == loop.Unavailable) {
		return obstacle(result)
	}
	return e.err
}

// failsWith runs the check with some files replaced. It returns only the failures that the work's files lack.
func (e *experiment) failsWith(ctx context.Context, files version) (result loop.Check, fails bool) {
	result, _ = e.run(ctx, e.trial, files)
	const notExecutable, notFound = 126, 127
	if result.Exit == notExecutable || result.Exit == notFound {
		result.Result, result.Fault = loop.Failed, loop.MissingName
	}
	result.FailedTests, fails = result.FailsBeyond(e.check)
	return result, fails && e.err == nil
}

// ofTheWork picks the tests that the work added or changed. A case of such a test is one too.
func (e *experiment) ofTheWork(tests []string) []string {
	text := strings.Join(e.tests, "\n") + "\n"
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		parent, _, _ := strings.Cut(test, "/")
		return !isDeclaredIn(text, test) && (!slices.Contains(tests, parent) || !isDeclaredIn(text, parent))
	})
}

// isDeclaredIn looks for a test's own name, which runners print after those of its file and its groups.
func isDeclaredIn(text, test string) bool {
	for _, opener := range []string{"[", " ("} {
		test, _, _ = strings.Cut(test, opener)
	}
	for start := range len(test) {
		name := test[start:]
		if start > 0 && (!strings.ContainsRune(" :#.", rune(test[start-1])) || len(name) < len("test_x")) {
			continue
		}
		for _, end := range []string{"(", `"`, "'", "`", "\n"} {
			if strings.Contains(text, name+end) {
				return true
			}
		}
	}
	return false
}
