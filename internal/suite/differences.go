package suite

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/project"
)

// differences has those of a check's own files that have changed, as they were.
type differences struct {
	// tests has what they read too, markers the sources without their new markers, and settings the scripts too.
	tests, markers, settings, manifests version
	// helpers are scripts that the check's own call, which may be a part of it or the work.
	helpers version
	// written are the files of a check that the agent supplied.
	written []string
}

func (d differences) all() version { return d.markers.with(d.tests, d.settings, d.manifests) }

func (r *reach) differences() differences {
	d := differences{version{}, version{}, version{}, version{}, version{}, nil}
	hadTests := r.anyOld(func(name string) bool {
		return r.isTestOf(name) && path.Base(name) != "__init__.py" && path.Base(name) != ".gitkeep" ||
			r.hasInlineTests(name, r.oldText)
	})
	for _, name := range slices.Sorted(maps.Keys(r.changed)) {
		if r.exempt(name) {
			continue
		}
		isFirstTest := !hadTests && !r.scripts[name] && (r.isTestOf(name) || r.hasInlineTests(name, r.nowText))
		written := isFirstTest || slices.Contains(r.written, name)
		if written {
			d.written = append(d.written, name)
		}
		if !written || r.edits[name] != nil {
			r.sort(name, d)
		}
	}
	if len(d.written) > 0 && !hadTests {
		// The first tests come with their settings.
		unedited := func(name string) bool { return r.edits[name] == nil }
		d.settings, d.manifests = d.settings.without(unedited), d.manifests.without(unedited)
	}
	if len(d.manifests.without(isLock)) == 0 {
		d.manifests = nil
	}
	return d
}

// sort puts a changed file among its kind, unless it is the work.
func (r *reach) sort(name string, d differences) {
	var kind version
	switch {
	case r.isSetting(name) && isManifest(name) || r.edits[name] != nil && isManifest(name):
		kind = d.manifests
	case r.scripts[name]:
		kind = d.settings
	case r.isTestOf(name):
		// A file that the command names was waiting to be written, and so was a snapshot.
		if r.existed(name) || !r.named[name] && path.Ext(name) != ".snap" {
			kind = d.tests
		}
	case r.isSetting(name):
		// One in a new folder comes with new code, and has no say over the old.
		if folder := path.Dir(name); path.Base(folder)[0] == '.' || r.hadFolder(folder) {
			kind = d.settings
		}
	case r.helpers[name]:
		kind = d.helpers
	case project.Language(name) != "" && r.existed(name) && r.present[name] && r.runsCode():
		r.sortSource(name, d)
	}
	if kind == nil || isManifest(name) && !r.hadFolder(path.Dir(name)) {
		return
	}
	if old, now := r.old(name), r.now(name); old != now && (old.Mode|now.Mode)&fs.ModeDir == 0 {
		kind[name] = old
	}
}

// sortSource finds what belongs to the check within a source.
func (r *reach) sortSource(name string, d differences) {
	old, now := r.old(name), r.now(name)
	if !(old.Mode | now.Mode).IsRegular() {
		return
	}
	bare := withoutNewMarkers(old.Content, now.Content)
	if bare != now.Content {
		d.markers[name] = fork.File{Content: bare, Mode: now.Mode}
	}
	if r.hasInlineTests(name, func(string) string { return old.Content + "\n" + now.Content }) &&
		squeeze(inlineTests(old.Content)) != squeeze(inlineTests(now.Content)) {
		d.tests[name] = fork.File{Content: withOldTests(old.Content, bare), Mode: now.Mode}
	}
}

// isTestOf reports a test or fixture that the check may use.
func (r *reach) isTestOf(name string) bool {
	if r.expected[name] {
		return true
	}
	if !r.runsTests() || !project.IsTest(name) || isManifest(name) {
		return false
	}
	kind := project.Language(name)
	foreign := slices.Contains([]string{"go", "js", "py", "rs"}, kind) && !r.languages[kind]
	return r.opaque || !foreign || project.IsFixture(name) || project.InTestFolder(name)
}

func (r *reach) hasInlineTests(name string, text func(string) string) bool {
	return project.Language(name) == "rs" && (r.opaque || r.languages["rs"]) && inlineTests(text(name)) != ""
}

// owns reports whether a file belongs to the check, and is not what it tests.
func (r *reach) owns(name string) bool {
	return r.scripts[name] || r.isTestOf(name) || r.isSetting(name)
}
