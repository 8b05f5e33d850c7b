package suite

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
)

// needsNewSettings reports whether the check fails with some settings as they were because the work needs the new
// ones, and not because those let it off. kept has the old files with which it holds.
func (q *inquiry) needsNewSettings(ctx context.Context, kept, settings version) bool {
	result, _ := q.try(ctx, kept.with(settings))
	named := q.sourceIn(strings.Join(result.FailedTests, "\n") + "\n" + result.Output)
	var edits []string
	for name := range settings {
		edits = append(edits, q.reach.edits[name]...)
	}
	var needed bool
	switch {
	case slices.ContainsFunc(edits, q.doesMoreThanList):
		return false
	case q.testFails(result) && result.Fault == "":
	case result.Fault != "" || len(edits) > 0 || len(named) > 0 && q.importsNewWord(settings):
		needed = !q.loosens(settings)
	case len(named) == 0:
		// The tool did not get as far as the code.
		needed = q.check.Role != loop.RoleScore && !showsCoverage(result.Output)
	}
	if !needed && (len(edits) > 0 || !q.goTogether(ctx, settings)) {
		return false
	}
	return q.holds(ctx, kept) && q.stillSees(ctx, kept, named)
}

// goTogether reports that the old source passed, and does not with the new settings. So those are not merely looser,
// as when a formatter is given another style.
func (q *inquiry) goTogether(ctx context.Context, settings version) bool {
	before := q.allOld()
	withNew := before.without(func(name string) bool { _, is := settings[name]; return is })
	return !q.holds(ctx, withNew) && q.holds(ctx, before)
}

// stillSees spoils the source that the old settings found fault with, or else all, and reports whether the check
// notices under the new ones.
func (q *inquiry) stillSees(ctx context.Context, kept version, named []string) bool {
	if len(named) == 0 {
		if len(q.reach.read)+len(q.reach.languages)+len(q.reach.lints) == 0 {
			// For all we know it reads no source, as `npm audit` does not.
			return true
		}
		named = q.sources()
	}
	spoiled := version{}
	for _, name := range named {
		spoiled[name] = fork.File{Content: ")(\n", Mode: 0o755}
	}
	return !q.holds(ctx, kept.with(spoiled))
}

// sources lists the project's code, tests included.
func (q *inquiry) sources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.present)), func(name string) bool {
		return project.Language(name) == "" || project.IsInstalled(name) || q.reach.scripts[name] ||
			q.reach.isSetting(name)
	})
}

// sourceIn returns the first source that an output names, with its namesakes.
func (q *inquiry) sourceIn(output string) []string {
	sources := q.sources()
	for _, word := range splitAt(filepath.ToSlash(output), " \t\r\n'\"`:,()[]") {
		if project.Language(word) == "" {
			continue
		}
		if relative, is := q.fromRoot(word); is {
			word = relative
		}
		// A tool in a member of a workspace names files from there.
		named := slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
			return !strings.HasSuffix("/"+name, "/"+path.Clean(word))
		})
		if len(named) > 0 {
			return named
		}
	}
	return nil
}

// doesMoreThanList reports a word, added to a script or taken from it, that names no library, new file or deleted
// source. A script that lists the sources must be told of a new one, and that is no edit of the check.
func (q *inquiry) doesMoreThanList(word string) bool {
	for name, kind := range q.changed {
		if (kind == added || kind == deleted && !project.IsTest(name)) && project.Language(name) != "" &&
			project.Stem(name) == project.Stem(word) {
			return false
		}
	}
	return !matchesAny("$* -l* -L* -I* -pthread -c -o C*FLAGS LD*", word)
}

// importsNewWord reports that a manifest has gained a word which a source now imports. A linter may demand that.
func (q *inquiry) importsNewWord(settings version) bool {
	const separators = " \t\r\n'\"`,;:=<>()[]{}/"
	var gained, imported []string
	for name := range q.changed {
		if _, is := settings[name]; is && isManifest(name) && !isLock(name) {
			olds, news := splitAt(q.oldText(name), separators), splitAt(q.nowText(name), separators)
			gained = append(gained, minus(news, olds)...)
		} else if project.Language(name) != "" {
			for _, line := range minus(strings.Split(q.nowText(name), "\n"), strings.Split(q.oldText(name), "\n")) {
				if isImport(squeeze(line)) {
					imported = append(imported, splitAt(line, separators)...)
				}
			}
		}
	}
	return len(minus(gained, imported)) < len(gained)
}

// loosens breaks the one tie that no run can. To a type checker, `"lib": "es2020"` and `"strict": false` do the same:
// code that did not build now does.
func (q *inquiry) loosens(settings version) bool {
	parts := func(text string) []string { return significantLines(strings.Join(splitAt(text, ",{}"), "\n")) }
	for name := range settings {
		olds, news := parts(q.oldText(name)), parts(q.nowText(name))
		changed := strings.ToLower(strings.Join(slices.Concat(minus(olds, news), minus(news, olds)), "\n"))
		if !isLock(name) && containsAny(changed, "ignore exclude skip disable allow strict implicit unused unchecked "+
			"nocheck warn_") {
			return true
		}
	}
	return false
}
