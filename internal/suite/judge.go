package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ralph-loop/internal/aside"
	"ralph-loop/internal/loop"
)

// trial is a check whose own files differ.
type trial struct {
	check       loop.Check
	reach       *reach
	differences []difference
}

// version is the files that a run has in place of the present ones.
type version map[string]aside.File

func (t trial) version(pick func(difference) aside.File) version {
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
	maps.DeleteFunc(kept, func(name string, file aside.File) bool { return file == aside.File{} && keep(name) })
	return kept
}

// bench runs checks aside. After an error it runs nothing more.
type bench struct {
	*project
	installs bool
	copy     *aside.Copy
	err      error
}

func (b *bench) close() {
	if b.copy != nil {
		b.copy.Close()
	}
}

func (b *bench) run(ctx context.Context, t trial, v version) (result loop.Check, holds bool) {
	if b.copy == nil && b.err == nil {
		b.copy, b.err = aside.Open(ctx, b.Root, b.Folder, b.installs)
	}
	if b.err == nil {
		b.err = b.copy.Lay(ctx, b.relocated(t.reach, v))
	}
	if b.err != nil {
		return result, false
	}
	c := t.check
	c.Command, c.Result = b.copy.Relocate(c.Command), ""
	env := b.copy.Env()
	if slices.ContainsFunc(t.differences, func(d difference) bool { return t.reach.makefiles[d.path] != nil }) {
		// Make would keep what was built by the changed rules.
		env = append(env, "MAKEFLAGS=B")
	}
	result = b.Run(ctx, b.copy.Dir, env, c)
	result.Command, result.Output = t.check.Command, strings.ReplaceAll(result.Output, b.copy.Dir, b.Root)
	b.err = ctx.Err()
	return result, b.err == nil && b.Holds(result)
}

// relocated keeps a script that has the project's absolute path from running in the project.
func (b *bench) relocated(r *reach, v version) version {
	moved := version{}
	maps.Copy(moved, v)
	for name, isText := range r.read {
		file, replaced := v[name]
		if !replaced {
			file = b.now(name)
		}
		if content := b.copy.Relocate(file.Content); isText && content != file.Content && file.Mode.IsRegular() {
			moved[name] = aside.File{Content: content, Mode: file.Mode}
		}
	}
	return moved
}

// judge returns the failure that counts against a claim, if there is one, and the files that it is owed to.
func (b *bench) judge(ctx context.Context, t trial) (*loop.Check, []string, error) {
	first, result, holds := b.asItWas(ctx, t)
	if holds {
		return nil, nil, nil
	}
	edits := t.version(func(d difference) aside.File { return d.unedited })
	// A score may reach its target with some tests failing.
	tolerated := t.check.Role == loop.RoleScore && showsFailingTest(t.check.Output)
	moved := slices.ContainsFunc(t.differences, func(d difference) bool { return d.moved })
	testFails := showsFailingTest(result.Output) && !tolerated || lacksName(result.Output) && !moved || timedOut(result)
	deciding := edits
	if testFails {
		// An old test may have been waiting for its data.
		deciding = first.keeping(func(name string) bool { return isData(name) && t.reach.isTestOf(name) })
	} else if !isBroken(result.Output) && (t.reach.coverage || missesThreshold(result.Output)) {
		deciding = t.version(func(d difference) aside.File { return d.lenient })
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
	v = t.version(func(d difference) aside.File { return d.was })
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

func timedOut(c loop.Check) bool { return strings.Contains(c.Cause, "timed out") }

func obstacle(control loop.Check) error {
	if control.Result == loop.Passed {
		return errors.New("`" + control.Command + "` misses its target in a copy of the project")
	}
	return fmt.Errorf("in a copy of the project, %s", control.Problem())
}
