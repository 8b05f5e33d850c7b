// Package criteria reads criteria files, and finds the commands that check them in a project.
package criteria

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	builtin "ralph-loop/criteria"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

const (
	suffix         = ".criteria.md"
	defaultPromise = "ALL CRITERIA PASS"
	maxFileSize    = 1 << 20
)

// Load reads a set by name or by path, and resolves its commands for the project at root.
// A project's own NAME.criteria.md wins over the built-in set. The notes are for showing at start.
func Load(root, nameOrFile string) (loop.Criteria, []string, error) {
	file, text, err := read(root, nameOrFile)
	if err != nil {
		return loop.Criteria{}, nil, err
	}
	doc, err := parse(text)
	if err != nil {
		return loop.Criteria{}, nil, fmt.Errorf("%s: %w", cmp.Or(file, nameOrFile), err)
	}
	set, notes := doc.set, doc.notes
	base := filepath.Base(cmp.Or(file, strings.ToLower(nameOrFile)))
	set.Name = strings.TrimSuffix(strings.TrimSuffix(base, ".md"), ".criteria")
	if file != "" {
		notes = append([]string{"Criteria come from " + file + "."}, notes...)
	}
	set.Promise = cmp.Or(set.Promise, defaultPromise)
	list, more := resolve(doc.items, root)
	set.List = append(set.List, list...)
	return set, append(notes, more...), nil
}

// read returns a set's text, and its file unless it is built in.
func read(root, nameOrFile string) (file, content string, err error) {
	candidates := []string{nameOrFile}
	name := strings.ToLower(nameOrFile)
	embedded, embeddedErr := builtin.Files.ReadFile(name + suffix)
	if !strings.ContainsAny(nameOrFile, `/\`) {
		if embeddedErr == nil {
			// A script that happens to be called "review" is not a criteria file.
			candidates = nil
		}
		for _, folder := range []string{"criteria/", ".loophaus/criteria/"} {
			candidates = append(candidates, folder+nameOrFile+suffix, folder+name+suffix)
		}
	}
	for _, file := range candidates {
		path := disk.Resolve(root, file)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		} else if info.Size() > maxFileSize {
			return "", "", fmt.Errorf("%s is over 1 MB, too large for a criteria file", file)
		}
		text, err := disk.ReadText(path)
		return file, text, err
	}
	if embeddedErr != nil {
		return "", "", unknownSet(nameOrFile)
	}
	return "", text.WithLF(string(embedded)), nil
}

func unknownSet(name string) error {
	names, _ := fs.Glob(builtin.Files, "*"+suffix)
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], suffix)
	}
	choices := strings.Join(names, ", ") + ", or the path of a criteria file"
	hint := "Use " + choices
	if near := text.Closest(name, names); near != "" {
		hint = "Did you mean " + near + "? Otherwise use " + choices
	}
	return text.Hint(fmt.Errorf("no criteria set or file is named %q", name), hint)
}
