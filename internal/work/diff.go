package work

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/loop"
)

// Step is a change from one tree of the project to another.
type Step struct{ From, To string }

// StepBetween is the step between two commits. from is empty before the first commit.
func (r *Repo) StepBetween(from, to string) (step Step, err error) {
	if step.From, err = r.rootOf(from); err == nil {
		step.To, err = r.rootOf(to)
	}
	return step, err
}

// Has reports whether all that some steps changed is still kept.
func (r *Repo) Has(steps []Step) bool {
	return !slices.ContainsFunc(steps, func(step Step) bool {
		return r.withStore().Do("diff-tree", "-r", "--shortstat", "--end-of-options", step.From, step.To, "--") != nil
	})
}

// Delta is what some steps changed, ready to be shown.
type Delta struct {
	repo *Repo
	// steps has just one, unless they could not be joined. without lists the files that are left out of it.
	steps   []Step
	without []string
}

// mostLeftOut keeps a command line short enough for any system.
const mostLeftOut = 50

// Delta joins steps, between which others may have changed the files. It has only the files that are wanted.
func (r *Repo) Delta(steps []Step, wanted func(path string) bool) (Delta, error) {
	dir, release, err := r.workspace()
	if err != nil {
		return Delta{}, err
	}
	defer release()
	delta := Delta{repo: r}
	before, after := map[string]entry{}, map[string]entry{}
	finish := func() error {
		step, err := r.stepOf(dir, before, after)
		delta.steps, before, after = append(delta.steps, step), map[string]entry{}, map[string]entry{}
		return err
	}
	for _, step := range steps {
		all, err := r.differences(step.From, step.To)
		if err != nil {
			return delta, err
		}
		var changes []difference
		var without []string
		for _, d := range all {
			if wanted(d.path) {
				changes = append(changes, d)
			} else {
				without = append(without, d.path)
			}
		}
		if len(steps) == 1 && len(without) <= mostLeftOut {
			return Delta{r, steps, without}, nil
		}
		joined, err := r.continued(dir, before, after, changes)
		if errors.Is(err, errConflict) {
			// It builds on what was done in between, so it is shown by itself.
			joined, err = nil, finish()
		}
		if err != nil {
			return delta, err
		}
		for _, d := range changes {
			if after[d.path] = joined[d.path]; joined[d.path] == "" {
				before[d.path], after[d.path] = d.from, d.to
			}
		}
	}
	err = finish()
	return delta, err
}

// continued makes some changes to those files that earlier steps have taken from before to after.
func (r *Repo) continued(dir string, before, after map[string]entry, changes []difference) (map[string]entry, error) {
	joined := map[string]entry{}
	for _, d := range changes {
		// A file that is back as it was starts afresh.
		if present, known := after[d.path]; known && d.from != before[d.path] {
			var err error
			if joined[d.path], err = r.merge(dir, present, d); err != nil {
				return nil, err
			}
		}
	}
	return joined, nil
}

// Format is a way to show a Delta.
type Format string

// Only an Applicable diff has the content of binary files.
const (
	Readable   Format = "--patch"
	Applicable Format = "--binary"
	Stat       Format = "--stat=100"
)

// Show returns the delta as git prints it. Paths lead from the top of the repository, as `git apply` wants them.
func (d Delta) Show(format Format) (string, error) {
	var out strings.Builder
	for _, step := range d.steps {
		args := d.command(step, string(format), "--src-prefix=a/"+d.repo.prefix, "--dst-prefix=b/"+d.repo.prefix)
		if err := d.repo.withStore().Stream(&out, args...); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func (d Delta) command(step Step, flags ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "-M"}, flags,
		[]string{"--end-of-options", step.From, step.To, "--"}, prefixed(":(exclude,literal)", d.without))
}

// FilePatch is one file's part of a Delta. Its Kind may also be "renamed".
type FilePatch struct {
	loop.Change
	// From is the old name of a file that was renamed.
	From string
	// Patch has git's lines about the file, and then its hunks.
	Patch string
}

// Files splits the delta by file.
func (d Delta) Files() (files []FilePatch, err error) {
	patch, err := d.Show(Readable)
	if err != nil {
		return nil, err
	}
	patches, place := strings.Split("\n"+patch, "\ndiff --git ")[1:], map[string]int{}
	kinds := map[byte]string{'A': "added", 'D': "deleted", 'M': "modified", 'T': "modified", 'R': "renamed"}
	for _, step := range d.steps {
		fields, err := d.repo.withStore().List(d.command(step, "--name-status", "-z")...)
		if err != nil {
			return nil, err
		}
		for len(fields) > 1 && len(patches) > 0 {
			status, names, parts := fields[0][0], 1, 1
			switch status {
			case 'R':
				names = 2
			case 'T':
				// A file that becomes a link is deleted and added.
				parts = min(2, len(patches))
			}
			name := fields[names]
			if _, known := place[name]; !known {
				place[name] = len(files)
				files = append(files, FilePatch{Change: loop.Change{Path: name, Kind: kinds[status]}})
			}
			if status == 'R' {
				files[place[name]].From = fields[1]
			}
			for _, part := range patches[:parts] {
				files[place[name]].Patch += "diff --git " + strings.TrimSuffix(part, "\n") + "\n"
			}
			fields, patches = fields[1+names:], patches[parts:]
		}
	}
	return files, nil
}

// Patch is the difference between two trees as a unified diff, without some files.
func (r *Repo) Patch(from, to string, without []string) (string, error) {
	local := slices.DeleteFunc(slices.Clone(without), func(name string) bool { return !filepath.IsLocal(name) })
	return r.withStore().Run(Delta{without: local}.command(Step{from, to}, "-p")...)
}
