package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/text"
)

// job is one run of Install or Uninstall. Each step is atomic and leaves a state that either can finish.
type job struct {
	place   place
	receipt receipt
	out     io.Writer
	lock    *flock.Flock
	changes int
}

func newJob(p place, out io.Writer) (*job, error) {
	// Locking the home folder itself leaves no file behind. Where a folder cannot be locked, we go without.
	j := &job{place: p, out: out, lock: flock.New(host.InHome(), flock.SetFlag(os.O_RDONLY))}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if _, err := j.lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, text.Error("another install or uninstall is running", "Try again when it has ended")
	}
	var err error
	if j.receipt, err = readReceipt(p.receipt); err != nil {
		j.unlock()
		return nil, err
	}
	return j, nil
}

func (j *job) unlock() { _ = j.lock.Close() }

func (j *job) say(line string) { _, _ = fmt.Fprintln(j.out, line) }

func (j *job) changed(verb, path string) {
	j.changes++
	j.say(fmt.Sprintf("%-8s%s", verb, path))
}

// install works out all of a host's changes before it makes any, so a refusal changes nothing.
func (j *job) install(h target, raiseCap bool) error {
	files, err := j.dueFiles(h)
	if err != nil {
		return err
	}
	shared, err := j.dueSettings(h, raiseCap)
	if err != nil {
		return err
	}
	program, installed, err := ownBinary(j.place.Binary)
	if err != nil {
		return err
	}
	j.receipt.willCreate(j.place.Binary)
	for _, file := range files {
		j.receipt.willCreate(filepath.Dir(file.Path))
	}
	if project := j.place.Project; project != "" && !slices.Contains(j.receipt.Projects, project) {
		j.receipt.Projects = append(j.receipt.Projects, project)
	}
	if err := j.receipt.save(j.place.receipt); err != nil {
		return err
	}
	if !installed {
		if err := j.write(j.place.Binary, program, writeBinary); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := j.write(file.Path, []byte(file.Content), disk.Replace); err != nil {
			return err
		}
	}
	if shared == nil || !shared.edited {
		return nil
	}
	return j.write(shared.path, shared.data, disk.Replace)
}

// dueFiles returns the files that are missing or out of date.
func (j *job) dueFiles(h target) ([]host.File, error) {
	var due []host.File
	for _, file := range h.Files {
		switch state, err := file.State(); {
		case err != nil:
			return nil, text.Hint(err, "Mend that and install again")
		case state == host.Foreign && file.Optional:
			j.say("kept    " + file.Path + ", which is another tool's; move it away and install again to get ours")
		case state == host.Foreign:
			return nil, text.Error(file.Path+" is not ours to overwrite", "Move it away and install again")
		case state != host.Current:
			due = append(due, file)
		}
	}
	return due, nil
}

// dueSettings returns the host's shared file with our changes made in memory, or nil if it needs none.
func (j *job) dueSettings(h target, raiseCap bool) (*settings, error) {
	path, edit := h.HooksFile, func(s *settings) error { return s.addHooks(h.Hooks) }
	if !h.sharesHooks() {
		if !raiseCap || h.CapFile == "" {
			return nil, nil
		}
		path, edit = h.CapFile, func(s *settings) error { return s.raiseCap(h.capVariable) }
	}
	s, err := openSettings(path, j.receipt.Before[path])
	if err != nil {
		return nil, err
	}
	if err := edit(s); err != nil {
		return nil, err
	}
	j.receipt.willCreate(path)
	j.receipt.Before[path] = s.before
	return s, nil
}

func (j *job) write(path string, data []byte, write func(string, []byte) error) error {
	verb := "created"
	if disk.Exists(path) {
		verb = "updated"
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = write(path, data)
	}
	if err != nil {
		return text.Hint(fmt.Errorf("cannot write %s: %w", path, err), "Mend that and run the command again")
	}
	j.changed(verb, path)
	return nil
}
