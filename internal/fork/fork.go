// Package fork makes copies of a project that have what the checkout has, and keeps commands in a copy from reaching
// the checkout. A fork's tracked files come from a commit, in a git worktree, or from the checkout as it is, in a Copy.
// The checkout is only read.
package fork

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
	"ralph-loop/state"
)

// Fork is a copy of a project.
type Fork struct {
	// Dir is the project's root in the fork.
	Dir string
	// Top is the fork's own folder, which stands for the top of the checkout's work tree.
	Top string
	// prefix leads from Top to Dir. It is empty, or ends with a slash.
	prefix string
	record
	// sources are From and, if that is a fork too, where that came from.
	sources []string
	// checkout is the last of those, which is the user's.
	checkout string
	aliases  []alias
	// caches are its own, by the variable that leads a tool to each.
	caches map[string]string
}

// record is kept beside a fork.
type record struct {
	// From is the top of the work tree that it was made from.
	From string `json:"from"`
	// Unready means that it has yet to be filled, or set up.
	Unready bool `json:"unready,omitempty"`
	// Carried are the files and folders that it got beside its commit, and Lacks those that it could not get.
	Carried []string `json:"carried,omitempty"`
	Lacks   []string `json:"lacks,omitempty"`
	// Sites are the folders in which Python may find editable installs.
	Sites []string `json:"sites,omitempty"`
}

const recordExtension = ".fork"

// At returns the fork of the project at root that is in the folder top, or is to be made there.
func At(root, top string) (*Fork, error) {
	repo, err := git.Open(root)
	if err != nil {
		return nil, errNoRepository
	}
	return at(repo, root, top), nil
}

var errNoRepository = text.Error("the project is not in a git repository", "Run `git init` in it")

func at(repo git.Repo, root, top string) *Fork {
	f := &Fork{Dir: filepath.Join(top, repo.Prefix), Top: top, prefix: repo.Prefix, record: readRecord(top)}
	f.From = filepath.Clean(repo.Dir)
	given, found := strings.CutSuffix(filepath.Clean(root), filepath.Clean("/"+f.prefix))
	if (found || f.prefix == "") && given != f.From && disk.Same(given, f.From) {
		f.addAliases(given)
	}
	f.findSources()
	return f
}

// Of returns the fork whose project is at root, or nil if that is the user's own checkout.
func Of(root string) *Fork {
	top := state.OwnTree(root)
	if top == "" {
		return nil
	}
	f := &Fork{Dir: root, Top: top, record: readRecord(top)}
	if prefix, _ := disk.Below(top, root); prefix != "." {
		f.prefix = filepath.ToSlash(prefix) + "/"
	}
	f.findSources()
	return f
}

func (f *Fork) findSources() {
	for from := f.From; from != ""; from = readRecord(from).From {
		f.sources, f.checkout = append(f.sources, from), from
		f.addAliases(from)
		if state.OwnTree(from) != from {
			break
		}
	}
	f.findCaches()
}

// readRecord gives the zero record for a fork that has none.
func readRecord(top string) (r record) {
	data, _ := disk.Read(top + recordExtension)
	_ = json.Unmarshal(data, &r)
	return r
}

// Save records where the fork comes from, for the commands that run in it.
func (f *Fork) Save() error { return writeJSON(f.Top+recordExtension, f.record) }

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	// Unlike disk.Replace it does not sync, which would wait for all that was just copied.
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
