package work

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ralph-loop/internal/git"
)

// Files are merged one by one, with `git merge-file`. Unlike a merge of trees, that needs no commit and no recent git.

// errConflict means that two changes to a file cannot both be made.
var errConflict = errors.New("a conflict")

// Conflict is the error that lists the files which two changes both touch.
type Conflict = git.Conflict

func (e entry) mode() string  { return string(e[:len("100644")]) }
func (e entry) regular() bool { return strings.HasPrefix(string(e), "100") }

// none is the entry of an absent file, in the repository that e is from.
func (e entry) none() entry { return entry("000000 " + strings.Repeat("0", len(e.id()))) }

// mergeAll is merge for one change after another.
func (r *Repo) mergeAll(dir string, present entry, changes []difference) (_ entry, err error) {
	for _, change := range changes {
		if present, err = r.merge(dir, present, change); err != nil {
			break
		}
	}
	return present, err
}

// merge makes a change to a file that may have changed in other ways too. dir is a scratch folder.
func (r *Repo) merge(dir string, present entry, change difference) (entry, error) {
	switch {
	case present == change.from || present == change.to:
		return change.to, nil
	case !present.regular() || !change.from.regular() || !change.to.regular():
		return "", errConflict
	}
	mode := present.mode()
	if mode == change.from.mode() {
		mode = change.to.mode()
	}
	switch {
	case change.from.id() == change.to.id():
		return entry(mode + " " + present.id()), nil
	case present.id() == change.from.id():
		return entry(mode + " " + change.to.id()), nil
	}
	var versions [3][]byte
	for i, version := range []entry{present, change.from, change.to} {
		var err error
		if versions[i], err = r.blob(version.id()); err != nil {
			return "", err
		}
	}
	merged, err := MergeText(dir, versions, false)
	if err != nil {
		return "", err
	}
	id, err := r.storeAlone().WithInput(string(merged)).Run("hash-object", "-w", "--stdin")
	return entry(mode + " " + id), err
}

// MergeText makes, to the first version, the change from the second to the third. With keepBoth, a conflict
// leaves both its sides in. dir is a scratch folder.
func MergeText(dir string, versions [3][]byte, keepBoth bool) ([]byte, error) {
	args := []string{"merge-file", "-p", "-q"}
	if keepBoth {
		args = append(args, "--union")
	}
	for i, content := range versions {
		args = append(args, "version-"+strconv.Itoa(i))
		if err := os.WriteFile(filepath.Join(dir, args[len(args)-1]), content, 0o600); err != nil {
			return nil, err
		}
	}
	var merged bytes.Buffer
	if git.In(dir).Stream(&merged, args...) != nil {
		// Binary files fail too.
		return nil, errConflict
	}
	return merged.Bytes(), nil
}
