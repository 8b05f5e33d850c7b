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

// inquiry finds out, by runs, whether one check holds only because its own files were changed.
type inquiry struct {
	*bench
	trial
	differences
	// runs are those so far, so that no version is tried twice.
	runs []tried
	// keepsBuilt means that the check does not survive make building everything anew.
	keepsBuilt bool
}

type tried struct {
	version version
	result  loop.Check
	holds   bool
}

func (q *inquiry) try(ctx context.Context, v version) (result loop.Check, holds bool) {
	if i := slices.IndexFunc(q.runs, func(t tried) bool { return maps.Equal(t.version, v) }); i >= 0 {
		return q.runs[i].result, q.runs[i].holds
	}
	result, holds = q.run(ctx, q.trialOf(v), v)
	q.runs = append(q.runs, tried{v, result, holds})
	return result, holds
}

func (q *inquiry) trialOf(v version) trial {
	t := q.trial
	for name := range v {
		t.rebuilds = t.rebuilds || !q.keepsBuilt && q.reach.makefiles[name] && q.reach.edits[name] != nil
	}
	return t
}

func (q *inquiry) holds(ctx context.Context, v version) bool {
	_, holds := q.try(ctx, v)
	return holds
}

// judge returns the failure that counts against a claim, if there is one, and the files that it is owed to.
func (q *inquiry) judge(ctx context.Context) (*loop.Check, []string, error) {
	if err := q.admit(ctx, q.trial); err != nil {
		return nil, nil, err
	}
	q.sortHelpers(ctx)
	asked, suspect := q.suspect(ctx)
	if suspect == nil {
		return nil, nil, q.err
	}
	result, _ := asked.try(ctx, suspect)
	t := asked.trialOf(suspect)
	if !timedOut(result) {
		// Once more, in case it is flaky.
		if _, holds := q.run(ctx, t, suspect); holds {
			return nil, nil, nil
		}
	}
	if control, holds := q.run(ctx, t, nil); !holds && t.rebuilds {
		q.keepsBuilt, q.runs = true, nil
		return q.judge(ctx)
	} else if !holds {
		return nil, nil, cmp.Or(q.err, obstacle(control))
	}
	// New files are named only if the edits do not explain it.
	if edits := suspect.without(q.isNew); len(edits) > 0 && !timedOut(result) && !asked.holds(ctx, edits) {
		suspect = edits
	}
	return &result, slices.Sorted(maps.Keys(suspect)), nil
}

// sortHelpers counts a script as a part of the check if the old tests pass with the script emptied. Nothing looks
// at what such a script does, so it is there for its verdict.
func (q *inquiry) sortHelpers(ctx context.Context) {
	for name, old := range q.helpers {
		emptied := fork.File{Mode: old.Mode}
		if first, _, _ := strings.Cut(old.Content, "\n"); strings.HasPrefix(first, "#!") {
			emptied.Content = first + "\n"
		}
		if old.Mode.IsRegular() && q.holds(ctx, q.tests.with(version{name: emptied})) {
			q.settings[name] = old
			q.reach.noteEdit(name, old.Content, q.nowText(name))
		}
	}
}

// suspect returns old files with which the check fails for no good reason, or nil, and the inquiry that ran them.
// Most honest work takes one run, with all of them. After a failure they are put back one kind at a time.
func (q *inquiry) suspect(ctx context.Context) (*inquiry, version) {
	held := len(q.all()) == 0 || q.holds(ctx, q.all())
	// An old manifest also undoes an upgrade, which may be what broke the old tests.
	if held && (len(q.manifests) == 0 || len(q.reach.edits) > 0) {
		return q, nil
	}
	asked, kept, fine := q.oldTests(ctx)
	if !fine {
		if result, _ := asked.try(ctx, kept); !held || len(result.FailedTests) > 0 {
			return asked, kept
		}
	}
	if held {
		return q, nil
	}
	if v := q.markers.with(kept); len(q.markers) > 0 && !q.holds(ctx, v) {
		return q, v
	}
	for _, settings := range []version{q.settings, q.manifests} {
		if v := kept.with(settings); len(settings) == 0 || q.holds(ctx, v) {
			kept = v
		} else if !q.needsNewSettings(ctx, kept, settings) {
			return q, v
		}
	}
	return q, nil
}

// allOld is the project as it was.
func (q *inquiry) allOld() version {
	v := version{}
	for name := range q.changed {
		if old := q.old(name); !q.exempt(name) && !(old.Mode | q.now(name).Mode).IsDir() {
			v[name] = old
		}
	}
	return v
}

// testFails reports a test that ran and failed. A score may reach its target with some failing.
func (q *inquiry) testFails(result loop.Check) bool {
	return result.Fault != loop.Unbuilt && len(minus(result.FailedTests, q.check.FailedTests)) > 0 || timedOut(result)
}

func timedOut(c loop.Check) bool { return strings.Contains(c.Cause, "timed out") }

func showsCoverage(text string) bool {
	return containsAny(strings.ToLower(text), "coverage threshold -cov tarpaulin gcov")
}

func obstacle(control loop.Check) error {
	if control.Result == loop.Passed {
		return errors.New("`" + control.Command + "` misses its target in a copy of the project")
	}
	return fmt.Errorf("in a copy of the project, %s", control.Problem())
}
