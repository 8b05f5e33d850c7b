package criteria

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/text"
)

// maxWalk bounds the search of a folder without git, which may be someone's whole home.
const maxWalk = 200_000

// project reads a project's files. Their names are relative to the root, with forward slashes.
type project struct {
	root string
	// files lists the project's own files, and parts what they make up. Each is worked out on first use.
	files func() []string
	parts func() []part
}

func openProject(root string) *project {
	p := &project{root: root}
	p.files, p.parts = sync.OnceValue(p.listFiles), sync.OnceValue(p.findParts)
	return p
}

func (p *project) listFiles() []string {
	if names, _ := git.In(p.root).Files(); len(names) > 0 {
		return slices.DeleteFunc(names, func(name string) bool {
			return slices.ContainsFunc(strings.Split(name, "/"), isNotOwnCode)
		})
	}
	var names []string
	_ = fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(names) == maxWalk:
			return fs.SkipAll
		case !entry.IsDir():
			names = append(names, name)
		case isNotOwnCode(entry.Name()) || isOneOf(entry.Name(), "target", "build", "dist"):
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// isNotOwnCode reports the name of something hidden, installed, or kept as data for tests.
func isNotOwnCode(name string) bool {
	return strings.HasPrefix(name, ".") || isOneOf(name,
		"node_modules", "vendor", "third_party", "venv", "site-packages", "testdata", "fixtures", "__fixtures__")
}

// foldersWith lists the folders that have a file of this name.
func (p *project) foldersWith(name string) []string {
	var folders []string
	for _, file := range p.files() {
		if path.Base(file) == name {
			folders = append(folders, path.Dir(file))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (p *project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(p.root, name))
		return err == nil
	})
}

// text joins the content of those files that exist.
func (p *project) text(names ...string) string {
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

// withoutSpans drops all that stands from each start to the next end.
func withoutSpans(text, start, end string) string {
	var kept strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, start)
		kept.WriteString(before)
		_, text, _ = strings.Cut(rest, end)
	}
	return kept.String()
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
