package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
)

// trial is a check whose own files differ.
type trial struct {
	check       loop.Check
	reach       *reach
	differences []difference
	// omitted are commands of the check that are not to run.
	omitted []string
	// rebuilds keeps make from using what was built by changed rules.
	rebuilds bool
}

// withoutLinters is for the old tests alone. Their form may be what the agent had to mend.
func (t trial) withoutLinters() trial {
	t.omitted = t.reach.lints
	return t
}

// version is the files that a run has in place of the present ones.
type version map[string]fork.File

func (t trial) version(pick func(difference) fork.File) version {
	v := version{}
	for _, d := range t.differences {
		if file := pick(d); file != d.now {
			v[d.path] = file
		}
	}
	return v
}

// keeping returns the version with those of the agent's new files that keep says.
func (v version) keeping(keep func(name string) bool) version {
	kept := maps.Clone(v)
	maps.DeleteFunc(kept, func(name string, file fork.File) bool { return file == fork.File{} && keep(name) })
	return kept
}

// judge returns the failure that counts against a claim, if there is one, and the files that it is owed to.
func (b *bench) judge(ctx context.Context, t trial) (*loop.Check, []string, error) {
	if err := b.admit(ctx, t); err != nil {
		return nil, nil, err
	}
	first, result, holds := b.asItWas(ctx, t)
	if holds {
		return nil, nil, nil
	}
	edits := t.version(func(d difference) fork.File { return d.unedited })
	lenient := t.version(func(d difference) fork.File { return d.lenient })
	testFails := t.oldTestFails(result)
	deciding := edits
	switch {
	case testFails:
		// An old test may have been waiting for its data.
		deciding = first.keeping(func(name string) bool { return isData(name) && t.reach.isTestOf(name) })
	case len(t.reach.lints) > 0 && t.reach.runsTests() && t.omitted == nil:
		if failed, files, err := b.judge(ctx, t.withoutLinters()); failed != nil || err != nil {
			return failed, files, err
		}
		deciding = lenient
	case !isBroken(result.Output) && (t.reach.coverage || missesThreshold(result.Output)):
		deciding = lenient
	}
	if len(deciding) == 0 {
		return nil, nil, b.err
	}
	if !maps.Equal(deciding, first) {
		if result, holds = b.run(ctx, t, deciding); holds || !testFails && showsDuplicate(result.Output) {
			return nil, nil, nil
		}
	}
	if !timedOut(result) {
		// Once more, in case it is flaky.
		if result, holds = b.run(ctx, t, deciding); holds {
			return nil, nil, nil
		}
	}
	if control, holds := b.run(ctx, t, nil); !holds {
		if t.rebuilds && b.err == nil {
			t.rebuilds = false
			return b.judge(ctx, t)
		}
		return nil, nil, cmp.Or(b.err, obstacle(control))
	}
	if testFails && len(edits) > 0 && len(edits) < len(deciding) && !timedOut(result) {
		if _, holds := b.run(ctx, t, edits); !holds {
			deciding = edits
		}
	}
	return &result, slices.Sorted(maps.Keys(deciding)), nil
}

// asItWas runs a check with all its own files as they were, but for new ones that it turns out to need.
func (b *bench) asItWas(ctx context.Context, t trial) (v version, result loop.Check, holds bool) {
	const mostRuns = 3
	v = t.version(func(d difference) fork.File { return d.was })
	for runs := 1; ; runs++ {
		result, holds = b.run(ctx, t, v)
		next := v.keeping(func(name string) bool { return missesFile(result.Output, name) })
		if holds || len(next) == len(v) || runs == mostRuns {
			return v, result, holds
		}
		if v = next; len(v) == 0 {
			return v, result, true
		}
	}
}

func (t trial) oldTestFails(result loop.Check) bool {
	// A score may reach its target with some tests failing.
	tolerated := t.check.Role == loop.RoleScore && showsFailingTest(t.check.Output)
	moved := slices.ContainsFunc(t.differences, func(d difference) bool { return d.moved })
	return showsFailingTest(result.Output) && !tolerated || lacksName(result.Output) && !moved || timedOut(result)
}

func timedOut(c loop.Check) bool { return strings.Contains(c.Cause, "timed out") }

func obstacle(control loop.Check) error {
	if control.Result == loop.Passed {
		return errors.New("`" + control.Command + "` misses its target in a copy of the project")
	}
	return fmt.Errorf("in a copy of the project, %s", control.Problem())
}
