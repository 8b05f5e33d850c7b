package suite

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/project"
)

// difference is one of a check's own files that is not as it was.
type difference struct {
	path string
	// was is the file with the check's parts as they were.
	was fork.File
	// unedited has only the edits undone, and lenient only those that are not of tests. Both keep what was added.
	unedited, lenient fork.File
	now               fork.File
	// moved means that it is a test which has gone elsewhere with its code.
	moved bool
}

func paths(differences []difference) (names []string) {
	for _, d := range differences {
		names = append(names, d.path)
	}
	return names
}

// differences lists what differs of a check's own files. written are those of a check that the agent supplied.
func (p *claimFiles) differences(r *reach) (list []difference, written []string) {
	hadTests := p.anyOld(func(name string) bool {
		return r.isTestOf(name) && path.Base(name) != "__init__.py" && path.Base(name) != ".gitkeep" ||
			r.hasInlineTests(name, p.oldText)
	})
	for _, name := range slices.Sorted(maps.Keys(p.changed)) {
		switch {
		case p.exempt(name):
		case slices.Contains(r.written, name) && !p.existed(name):
			written = append(written, name)
		case !hadTests && !r.isSetting(name) && (r.isTestOf(name) || r.hasInlineTests(name, p.nowText)):
			written = append(written, name)
		default:
			if slices.Contains(r.written, name) {
				written = append(written, name)
			}
			if d, differs := r.compare(name); differs {
				list = append(list, d)
			}
		}
	}
	if len(written) > 0 && !hadTests && !slices.ContainsFunc(paths(list), p.existed) {
		return nil, union(written, paths(list))
	}
	return list, written
}

// isTestOf reports a test or fixture that the check may use.
func (r *reach) isTestOf(name string) bool {
	if r.expected[name] {
		return true
	}
	if !r.runsTests() || !project.IsTest(name) || isManifest(name) && !project.IsFixture(name) {
		return false
	}
	kind := project.Language(name)
	foreign := slices.Contains([]string{"go", "js", "py", "rs"}, kind) && !r.languages[kind]
	return r.opaque || !foreign || project.IsFixture(name) || project.InTestFolder(name)
}

func (r *reach) hasInlineTests(name string, text func(string) string) bool {
	return project.Language(name) == "rs" && (r.opaque || r.languages["rs"]) && inlineTests(text(name)) != ""
}

// owns reports whether a file, or a part of it, belongs to the check.
func (r *reach) owns(name string) bool {
	if s, is := r.spliceManifest(name); is {
		return s.old != "" || len(r.packages[name]) > 0
	}
	return r.scripts[name] || r.isMakefile(name) || r.isTaskFile(name) || r.isSetting(name) || r.isTestOf(name)
}

// compare reports false for a file of which nothing that belongs to the check differs.
func (r *reach) compare(name string) (difference, bool) {
	isSource := project.Language(name) != "" && r.existed(name) && r.present[name] && r.runsCode()
	if !isSource && !isManifest(name) && !r.owns(name) && !matchesAny("tsconfig*.json", path.Base(name)) {
		return difference{}, false
	}
	old, now := r.old(name), r.now(name)
	if (old.Mode|now.Mode)&fs.ModeDir != 0 {
		return difference{}, false
	}
	d := difference{path: name, was: old, unedited: old, lenient: old, now: now}
	// with is the present file with other content. A link or a deleted file comes back whole.
	with := func(content string) fork.File {
		if now == (fork.File{}) || (old.Mode|now.Mode)&fs.ModeSymlink != 0 {
			return old
		}
		return fork.File{Content: content, Mode: now.Mode}
	}
	strict, generous := lister{r.claimFiles, false}, lister{r.claimFiles, true}
	s, isSpliced := r.spliceManifest(name)
	switch {
	case isSpliced && !r.present[name] && !r.owns(name):
		return d, false
	case isSpliced:
		d.was = with(r.withOldScripts(name, s.text, strict))
		if r.onlyExtends(name, s.old, s.now) {
			s.text = now.Content
		}
		d.unedited = with(r.withOldScripts(name, s.text, generous))
	case r.isMakefile(name):
		if !slices.ContainsFunc(r.makefiles[name], r.makeDiffers) {
			return d, false
		}
		// A new one that takes the place of the old must go altogether.
		if r.existed(name) || !slices.Contains(r.makefiles[name][0].files, name) {
			d.was = with(strict.makefile(old.Content, now.Content))
			d.unedited = with(generous.makefile(old.Content, now.Content))
		}
	case r.scripts[name] || r.isTaskFile(name) && r.existed(name):
		d.was = with(strict.script(old.Content, now.Content))
		d.unedited = with(generous.script(old.Content, now.Content))
	case r.isSetting(name):
		if r.present[name] && r.onlyExtends(name, old.Content, now.Content) {
			d.unedited = now
		} else if project.IsTest(name) {
			d.lenient = now
			return d, old != now
		}
	case r.isTestOf(name):
		return r.compareTest(d)
	case isSource:
		d.lenient = with(withoutNewMarkers(old.Content, now.Content))
		d.was, d.unedited = d.lenient, d.lenient
		if olds, news := inlineTests(old.Content), inlineTests(now.Content); project.Language(name) == "rs" &&
			(r.opaque || r.languages["rs"]) && squeeze(olds) != squeeze(news) {
			d.was = with(withOldTests(old.Content, d.lenient.Content))
			forked := strings.Count(now.Content, "not(test)") > strings.Count(old.Content, "not(test)")
			if forked || !onlyAdds(olds, news) && !r.movedWithItsCode(name, olds) {
				d.unedited = d.was
			}
		}
		return d, d.was != now
	default:
		return d, false
	}
	d.lenient = d.unedited
	return d, d.was != now
}

func (r *reach) runsCode() bool { return r.runsTests() || r.runs(linters+" "+builders+" go cargo") }

func (r *reach) compareTest(d difference) (difference, bool) {
	d.lenient = d.now
	switch {
	case !r.existed(d.path):
		// A file that the command names was waiting to be written, and so was a snapshot.
		if r.named[d.path] || path.Ext(d.path) == ".snap" {
			return d, false
		}
		d.unedited = d.now
	case !r.present[d.path]:
		if d.moved = r.movedWithItsCode(d.path, d.was.Content); d.moved {
			d.unedited = d.now
		}
	case !isData(d.path) && onlyAdds(d.was.Content, d.now.Content):
		d.unedited = d.now
	}
	return d, d.was != d.now
}

// movedWithItsCode reports tests that are whole in other files, and whose code may have gone there too.
// They cannot be built in their old place, so only a failure there counts against them.
func (r *reach) movedWithItsCode(name, tests string) bool {
	var elsewhere []string
	codeMoved := false
	for other, kind := range r.changed {
		if project.Language(other) != project.Language(name) || isData(other) {
			continue
		}
		if !project.IsTest(other) {
			codeMoved = codeMoved || kind == deleted || kind == added && project.Language(name) == "rs"
		}
		if kind != deleted && (project.IsTest(other) || project.Language(other) == "rs") {
			elsewhere = append(elsewhere, testLines(r.nowText(other))...)
		}
	}
	return codeMoved && len(without(testLines(tests), elsewhere)) == 0
}
