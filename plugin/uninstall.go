package plugin

import (
	"os"
	"path/filepath"
	"slices"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/text"
)

func (j *job) uninstall(h target) error {
	if err := j.restoreSettings(h); err != nil {
		return err
	}
	for _, file := range slices.Backward(h.Files) {
		state, err := file.State()
		if err != nil {
			return text.Hint(err, "Mend that and uninstall again")
		}
		if state == host.Current || state == host.Stale {
			if err := j.remove(file.Path); err != nil {
				return err
			}
		}
		removeDrafts(file.Path)
		// The folders inside skills are named for us, so they go even if the receipt is lost.
		for dir := filepath.Dir(file.Path); len(filepath.Dir(dir)) > len(h.Dir); dir = filepath.Dir(dir) {
			removeEmptyDir(dir)
		}
	}
	return nil
}

func (j *job) restoreSettings(h target) error {
	path, edit := h.HooksFile, (*settings).removeHooks
	if !h.sharesHooks() {
		if _, raised := j.receipt.Before[h.CapFile]; !raised {
			return nil
		}
		path, edit = h.CapFile, func(s *settings) error { return s.restoreCap(h.capVariable) }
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
	if s.shifted && h.ShiftWarning != "" {
		j.say(h.ShiftWarning)
	}
	return nil
}

// finishUninstall removes the binary and the receipt, unless some host still needs them.
func (j *job) finishUninstall() error {
	j.receipt.Projects = slices.DeleteFunc(j.receipt.Projects, func(project string) bool {
		return !j.place.inUse(project)
	})
	ourBinary := slices.Contains(j.receipt.Created, j.place.Binary) && disk.Exists(j.place.Binary)
	if len(j.receipt.Projects) > 0 || j.place.inUse("") {
		for _, project := range j.receipt.Projects {
			j.say("Still set up in " + project + "; run `ralph-loop uninstall --project` there to remove it.")
		}
		j.receipt.prune()
		return j.receipt.save(j.place.receipt)
	}
	removeDrafts(j.place.Binary)
	removeDrafts(j.place.receipt)
	if ourBinary && os.Remove(j.place.Binary) == nil {
		j.changed("removed", j.place.Binary)
	} else if disk.Exists(j.place.Binary) {
		// Someone else put it there, or it is running on Windows.
		j.say("No host calls " + j.place.Binary + " now; you can delete it.")
	}
	j.receipt.prune()
	if err := os.Remove(j.place.receipt); err != nil && !missing(err) {
		return text.Hint(err, "Delete it by hand")
	}
	j.receipt.prune()
	return nil
}

// inUse reports whether any host is set up in a project, or for the user if project is empty.
func (p place) inUse(project string) bool {
	p.Project = project
	return slices.ContainsFunc(p.targets(hosts.All()...), func(h target) bool { return h.survey(p).Present })
}

func (j *job) remove(path string) error {
	if err := os.Remove(path); err != nil {
		return text.Hint(err, "Mend that and uninstall again")
	}
	j.changed("removed", path)
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
