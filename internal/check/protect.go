package check

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/project"
	"ralph-loop/internal/text"
)

// PinFiles maps each file that the globs match, relative to root, to a hash of its content.
// A folder stands for everything below it, and a glob without a slash matches at any depth.
// A file that git ignores is pinned only when it is named in full.
func PinFiles(root string, globs []string) (map[string]string, error) {
	if len(globs) == 0 {
		return nil, nil
	}
	files := project.FilesOnDisk(root)
	pinned := map[string]string{}
	for _, glob := range globs {
		names, err := expand(root, files, glob)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if pinned[name], err = hashFile(filepath.Join(root, name)); err != nil {
				return nil, fmt.Errorf("cannot protect %s: %w", name, err)
			}
		}
	}
	return pinned, nil
}

// fileGlob is a glob that the user gave, as a path from the root and as a pattern.
type fileGlob struct {
	literal, pattern string
	valid            bool
}

func parseGlob(root, glob string) fileGlob {
	if relative, inside := disk.Below(root, glob); inside && filepath.IsAbs(glob) {
		glob = "./" + relative
	}
	slashed := strings.TrimSuffix(filepath.ToSlash(glob), "/")
	literal := strings.TrimPrefix(path.Clean(slashed), "/")
	pattern := literal
	if literal == "." && glob != "" {
		pattern = "**"
	} else if !strings.Contains(slashed, "/") {
		pattern = "**/" + literal
	}
	return fileGlob{literal, pattern, doublestar.ValidatePattern(pattern)}
}

func (g fileGlob) matches(file string) bool {
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		// A name such as app/[id] is meant as written.
		if name == g.literal || g.valid && doublestar.MatchUnvalidated(g.pattern, name) {
			return true
		}
	}
	return false
}

// Matches reports whether one of the globs matches a file, by the rules of PinFiles.
func Matches(root string, globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return parseGlob(root, glob).matches(file) })
}

func expand(root string, files []string, glob string) ([]string, error) {
	parsed := parseGlob(root, glob)
	literal := parsed.literal
	names := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !parsed.matches(file) })
	info, err := os.Stat(filepath.Join(root, literal))
	if err == nil && info.Mode().IsRegular() && filepath.IsLocal(literal) && !project.IsRecord(literal) {
		names = append(names, literal)
	}
	switch {
	case len(names) > 0:
		return names, nil
	case !parsed.valid:
		return nil, text.Error(fmt.Sprintf("--protect %q is not a valid glob", glob), "Close its brackets")
	}
	return nil, text.Error(fmt.Sprintf("--protect %q matches no file", glob),
		"Give a path from the project root that git does not ignore")
}

// hashFile covers a symlink's target as well as the content behind it. It guards against accidents, so FNV is enough.
func hashFile(name string) (string, error) {
	hash := fnv.New128a()
	link, linkErr := os.Readlink(name)
	info, err := os.Stat(name)
	if err != nil && linkErr != nil {
		return "", err
	}
	_, _ = io.WriteString(hash, link+"\x00")
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Sprintf("special-%x", hash.Sum(nil)), nil
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}

// ChangedFiles lists the pinned files that are now modified or deleted, by path.
func ChangedFiles(root string, pinned map[string]string) []loop.Change {
	var changes []loop.Change
	for _, name := range slices.Sorted(maps.Keys(pinned)) {
		file := filepath.Join(root, name)
		if _, err := os.Lstat(file); err != nil {
			changes = append(changes, loop.Change{Path: name, Kind: "deleted"})
		} else if hash, err := hashFile(file); err != nil || hash != pinned[name] {
			changes = append(changes, loop.Change{Path: name, Kind: "modified"})
		}
	}
	return changes
}

// HashFile is the present hash of one pinned file, as PinFiles would give it.
func HashFile(root, name string) string {
	hash, _ := hashFile(filepath.Join(root, name))
	return hash
}
