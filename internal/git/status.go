package git

import "strings"

// Kind is why `git status` lists a file.
type Kind byte

// The kinds, by git's letter for each.
const (
	Modified  Kind = '1'
	Unmerged  Kind = 'u'
	Untracked Kind = '?'
	Ignored   Kind = '!'
)

// Status is what `git status` says. Head is empty before the first commit, and Branch for a detached HEAD.
type Status struct {
	Head, Branch string
	Files        []File
}

// File is one line of a status. A file that was removed from the index alone has two.
type File struct {
	Kind Kind
	// Path is from the top of the work tree. An ignored folder and a repository of its own end in a slash.
	Path string
	// Staged means that the index differs from HEAD, and Edited that a tracked file differs from the index.
	Staged, Edited bool
	// InHead and InIndex are a mode and an id, as in "100644 e69de29...", and OnDisk a mode. Zeros mean absent.
	InHead, InIndex, OnDisk string
}

// Status lists every uncommitted file. args are further options and pathspecs.
func (c Command) Status(args ...string) (s Status, err error) {
	lines, err := c.List(append([]string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--no-renames", "--untracked-files=all"}, args...)...)
	for _, line := range lines {
		switch kind := Kind(line[0]); kind {
		case '#':
			if head, ok := strings.CutPrefix(line, "# branch.oid "); ok && head != "(initial)" {
				s.Head = head
			} else if branch, ok := strings.CutPrefix(line, "# branch.head "); ok && branch != "(detached)" {
				s.Branch = branch
			}
		case Untracked, Ignored:
			s.Files = append(s.Files, File{Kind: kind, Path: strings.TrimPrefix(line[1:], " ")})
		case Unmerged:
			if f := strings.SplitN(line, " ", 11); len(f) == 11 {
				s.Files = append(s.Files, File{Kind: kind, Path: f[10], Edited: true, OnDisk: f[6]})
			}
		case Modified:
			if f := strings.SplitN(line, " ", 9); len(f) == 9 {
				s.Files = append(s.Files, File{Kind: kind, Path: f[8], Staged: f[1][0] != '.', Edited: f[1][1] != '.',
					InHead: f[3] + " " + f[6], InIndex: f[4] + " " + f[7], OnDisk: f[5]})
			}
		}
	}
	return s, err
}

// Uncommitted is Status by path, with any change inside a submodule counted.
func (c Command) Uncommitted(args ...string) (map[string]Kind, error) {
	s, err := c.Status(append([]string{"--ignore-submodules=none"}, args...)...)
	kinds := map[string]Kind{}
	for _, file := range s.Files {
		kinds[file.Path] = file.Kind
	}
	return kinds, err
}
