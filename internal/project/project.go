// Package project knows a project: its files and tests, its make rules and package scripts, its toolchains and caches.
package project

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/shell"
	"ralph-loop/internal/text"
)

// Project finds the commands that check a project. Its files' names are relative to the root, with forward slashes.
type Project struct {
	// root is its folder on disk. It may be one folder of a larger project, whose root is top.
	root, top, folder string
	// files lists its own files, parts what they make up, and inner the projects in its folders.
	// These and nodeRoot are worked out on first use.
	files    func() []string
	parts    func() []part
	inner    func() []*Project
	nodeRoot func() nodePackage
}

// Open reads nothing yet.
func Open(root string) *Project { return open(root, ".") }

func open(top, folder string) *Project {
	p := &Project{root: filepath.Join(top, folder), top: top, folder: folder}
	p.files = sync.OnceValue(func() []string { return ownFiles(p.root) })
	p.parts, p.inner = sync.OnceValue(p.findParts), sync.OnceValue(p.findInner)
	p.nodeRoot = sync.OnceValue(p.findNodeRoot)
	return p
}

// foldersWith lists the folders that have a file of this name.
func (p *Project) foldersWith(name string) (folders []string) {
	for _, file := range p.files() {
		if path.Base(file) == name {
			folders = append(folders, path.Dir(file))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (p *Project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(p.root, name))
		return err == nil
	})
}

// matching lists the names that fit a pattern, the shortest first.
func (p *Project) matching(pattern string) []string {
	names, _ := doublestar.Glob(os.DirFS(p.root), pattern)
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	return names
}

func matchesFolder(pattern, folder string) bool {
	matches, _ := doublestar.Match(path.Clean(pattern), folder)
	return matches
}

// nearest returns the path to a file here or in a folder above, up to the top. It is empty if there is none.
func (p *Project) nearest(name string) string {
	for folder := p.folder; !p.has(name); folder, name = path.Dir(folder), "../"+name {
		if folder == "." {
			return ""
		}
	}
	return name
}

// firstText is the content of the first of the files that exists.
func (p *Project) firstText(names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return p.has(name) }); i >= 0 {
		return p.text(names[i])
	}
	return ""
}

// text joins the content of those files that exist.
func (p *Project) text(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if text, err := disk.ReadText(filepath.Join(p.root, name)); err == nil {
			all.WriteString(text + "\n")
		}
	}
	return all.String()
}

// withoutComments cuts each line at a marker.
func withoutComments(text, marker string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i], _, _ = strings.Cut(lines[i], marker)
	}
	return strings.Join(lines, "\n")
}

func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// anyAmong reports whether one of the words is in a list, which has spaces between its own.
func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return shell.Among(word, list) })
}

// mentions reports whether text has a word of the list, and not just inside a longer one. Letter case is ignored.
func mentions(text, list string) bool {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return anyAmong(strings.FieldsFunc(strings.ToLower(text), isBreak), list)
}

// shellPath quotes a path for the shell that will run the command.
func shellPath(name string) string {
	word := text.ShellWord(name)
	if shellIsCmd() && word != name {
		return `"` + name + `"`
	}
	return word
}

// shellIsCmd reports whether commands will run in cmd.exe rather than sh.
func shellIsCmd() bool { return proc.PickShell() == proc.Cmd }

// asInCI sets the variable by which tools know that nobody is at the keyboard.
func asInCI(command string) string {
	if shellIsCmd() {
		return "set CI=true&& " + command
	}
	return "CI=true " + command
}

// inFolder makes a command run in a folder, and leaves the shell where it was.
func inFolder(folder, command string) string {
	if folder == "." {
		return command
	} else if shellIsCmd() {
		// Brackets make no subshell there.
		return "pushd " + shellPath(folder) + " && " + command + " && popd"
	}
	return "(cd " + shellPath("./"+folder) + " && " + command + ")"
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
