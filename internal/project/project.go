// Package project knows a project: its files and tests, its make rules and package scripts, its toolchains and caches.
package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

// Project finds the commands that check a project. Its files' names are relative to the root, with forward slashes.
type Project struct {
	root string
	// files lists the project's own files, and parts what they make up. Each is worked out on first use.
	files func() []string
	parts func() []part
}

// Open reads nothing yet.
func Open(root string) *Project {
	p := &Project{root: root, files: sync.OnceValue(func() []string { return ownFiles(root) })}
	p.parts = sync.OnceValue(p.findParts)
	return p
}

// foldersWith lists the folders that have a file of this name.
func (p *Project) foldersWith(name string) []string {
	var folders []string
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

// mentions reports whether text has one of the words, and not just inside a longer one. Letter case is ignored.
func mentions(text string, words ...string) bool {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBreak) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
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

func isOneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }
