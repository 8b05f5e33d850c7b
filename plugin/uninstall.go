package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
)

func (j *job) uninstall(h host) error {
	if err := j.restoreSettings(h); err != nil {
		return err
	}
	for _, a := range slices.Backward(h.files) {
		standing, err := a.standing()
		if err != nil {
			return fmt.Errorf("%w; mend that and uninstall again", err)
		}
		if standing == current || standing == stale {
			if err := j.remove(a.path); err != nil {
				return err
			}
		}
		removeDrafts(a.path)
		// The folders inside skills are named for us, so they go even if the receipt is lost.
		for dir := filepath.Dir(a.path); len(filepath.Dir(dir)) > len(h.dir); dir = filepath.Dir(dir) {
			removeEmptyDir(dir)
		}
	}
	return nil
}

func (j *job) restoreSettings(h host) error {
	path, edit := h.hooksFile, (*settings).removeHooks
	if !h.sharesHooks() {
		if _, raised := j.receipt.Before[h.capFile]; !raised {
			return nil
		}
		path, edit = h.capFile, (*settings).restoreCap
	}
	removeDrafts(path)
	s, err := openSettings(path, j.receipt.Before[path])
	if err != nil {
		if data, readErr := os.ReadFile(path); readErr == nil && h.sharesHooks() && !mentionsUs(data) {
			return nil // It is broken, but holds nothing of ours.
		}
		return err
	}
	if err := edit(s); err != nil {
		return err
	}
	switch {
	case !s.edited:
	case s.bare() && slices.Contains(j.receipt.Created, path) && !isLink(path):
		err = j.remove(path)
	default:
		err = j.write(path, s.data, disk.Replace)
	}
	if err != nil {
		return err
	}
	delete(j.receipt.Before, path)
	if s.shifted && h.shiftWarning != "" {
		j.say(h.shiftWarning)
	}
	return nil
}

// finishUninstall removes the binary and the receipt, unless some host still needs them.
func (j *job) finishUninstall() error {
	j.receipt.Projects = slices.DeleteFunc(j.receipt.Projects, func(project string) bool {
		return !j.place.inUse(project)
	})
	ourBinary := slices.Contains(j.receipt.Created, j.place.binary) && disk.Exists(j.place.binary)
	if len(j.receipt.Projects) > 0 || j.place.inUse("") {
		for _, project := range j.receipt.Projects {
			j.say("Still set up in " + project + "; run `ralph-loop uninstall --project` there to remove it.")
		}
		j.receipt.prune()
		return j.receipt.save(j.place.receipt)
	}
	removeDrafts(j.place.binary)
	removeDrafts(j.place.receipt)
	if ourBinary && os.Remove(j.place.binary) == nil {
		j.changed("removed", j.place.binary)
	} else if disk.Exists(j.place.binary) {
		// Someone else put it there, or it is running on Windows.
		j.say("No host calls " + j.place.binary + " now; you can delete it.")
	}
	j.receipt.prune()
	if err := os.Remove(j.place.receipt); err != nil && !missing(err) {
		return fmt.Errorf("%w; delete it by hand", err)
	}
	j.receipt.prune()
	return nil
}

// inUse reports whether any host is set up in a project, or for the user if project is empty.
func (p place) inUse(project string) bool {
	p.project = project
	return slices.ContainsFunc(p.hosts(), func(h host) bool { return h.survey(p).Present })
}

func (j *job) remove(path string) error {
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("%w; mend that and uninstall again", err)
	}
	j.changed("removed", path)
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
