package suite

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/check"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/fork"
	"ralph-loop/internal/project"
)

// claimFiles gives a claim's files as they are, and as they were.
type claimFiles struct {
	Claim
	present map[string]bool
	// changed maps a path to the kind of its change.
	changed map[string]string
	olds    map[string]fork.File
	// err is the first failure to read an old version.
	err error
}

const added, deleted = "added", "deleted"

func newClaimFiles(claim Claim) *claimFiles {
	p := &claimFiles{
		Claim: claim, present: map[string]bool{}, changed: map[string]string{}, olds: map[string]fork.File{},
	}
	for _, name := range project.Files(claim.Root) {
		p.present[name] = true
	}
	for _, change := range claim.Changes {
		p.changed[change.Path] = change.Kind
		if p.present[change.Path] = true; change.Kind == deleted {
			delete(p.present, change.Path)
		}
	}
	return p
}

func (p *claimFiles) existed(name string) bool {
	return p.changed[name] == deleted || p.present[name] && p.changed[name] != added
}

func (p *claimFiles) isNew(name string) bool { return p.changed[name] == added }

// anyOld asks about the files of the base.
func (p *claimFiles) anyOld(is func(name string) bool) bool {
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.present)), maps.Keys(p.changed))
	return slices.ContainsFunc(names, func(name string) bool {
		return p.existed(name) && !project.IsInstalled(name) && is(name)
	})
}

func (p *claimFiles) hadFolder(folder string) bool {
	return folder == "." || p.anyOld(func(name string) bool { return strings.HasPrefix(name, folder+"/") })
}

func (p *claimFiles) oldText(name string) string { return p.old(name).Content }
func (p *claimFiles) nowText(name string) string { return p.now(name).Content }

func (p *claimFiles) now(name string) fork.File {
	file := filepath.Join(p.Root, name)
	info, err := os.Lstat(file)
	if err != nil || !p.present[name] {
		return fork.File{}
	}
	if target, err := os.Readlink(file); err == nil {
		return fork.File{Content: target, Mode: fs.ModeSymlink}
	}
	content, _ := disk.Read(file)
	return fork.File{Content: string(content), Mode: info.Mode() & (fs.ModePerm | fs.ModeDir)}
}

func (p *claimFiles) old(name string) fork.File {
	switch p.changed[name] {
	case "":
		return p.now(name)
	case added:
		return fork.File{}
	}
	file, known := p.olds[name]
	if !known {
		content, mode, err := p.Old(name)
		if err != nil && p.err == nil && !errors.Is(err, fs.ErrNotExist) {
			p.err = err
		}
		file = fork.File{Content: string(content), Mode: mode}
		p.olds[name] = file
	}
	return file
}

// text is what a file said at the start or, if it is new or exempt, what it says now.
func (p *claimFiles) text(name string) string {
	if p.existed(name) && !p.exempt(name) {
		return p.old(name).Content
	}
	return p.now(name).Content
}

// exempt reports a file that --may-edit names, or that is someone else's.
func (p *claimFiles) exempt(name string) bool {
	return project.IsInstalled(name) || check.Matches(filepath.Join(p.Root, p.start), p.MayEdit, p.fromStart(name))
}

// fromRoot gives a word as a path from the root, if it is an absolute path or one from the home folder.
func (p *claimFiles) fromRoot(word string) (string, bool) {
	if word = fork.ExpandHome(word); !filepath.IsAbs(word) {
		return "", false
	}
	relative, err := filepath.Rel(p.Root, word)
	if !filepath.IsLocal(relative) {
		// The home folder may be a link.
		if linked, _ := filepath.Rel(disk.RealPath(p.Root), disk.RealPath(word)); filepath.IsLocal(linked) {
			return filepath.ToSlash(linked), true
		}
	}
	return filepath.ToSlash(relative), err == nil
}

// find returns the file that a word names from one of the folders, at the start or now.
func (p *claimFiles) find(folders []string, word string) string {
	if relative, is := p.fromRoot(word); is {
		folders, word = []string{"."}, relative
	}
	// As in "$(dirname "$0")/lib.sh".
	if before, after, found := strings.Cut(word, "/"); found && strings.Contains(before, "$") {
		word = after
	}
	for _, folder := range slices.Backward(folders) {
		if name := path.Join(folder, word); p.present[name] || p.existed(name) {
			return name
		}
	}
	return ""
}
