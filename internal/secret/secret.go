// Package secret keeps a project's secrets out of what we publish: it hides them in text, and finds the files that
// hold them.
package secret

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// Hidden stands for a secret.
const Hidden = "[hidden]"

// Filter knows one project's secrets. It is for one goroutine, and reads nothing until it is used.
type Filter struct {
	// Dirs are the copies of the project, the one in use first. Their untracked env files hold secrets.
	Dirs []string
	// Commands are the loop's, which may set one.
	Commands []string
	// Public is the commit whose files are no secret. If it is empty, that is HEAD.
	Public string
	// Remembered is what Remember returned for Salt.
	Remembered []string
	Salt       string

	once   sync.Once
	values values
	// envFiles has the contents of the ignored ones.
	envFiles []string
	tracked  map[string]bool
}

func (f *Filter) load() {
	f.values, f.tracked = values{}, map[string]bool{}
	f.values.addEnvironment(os.Environ())
	for _, command := range f.Commands {
		f.values.addCommand(command)
	}
	for _, dir := range f.Dirs {
		for _, file := range untrackedEnvFiles(dir) {
			for _, variable := range ReadEnvFile(file.path) {
				f.values.addVariable(variable.Name, variable.Value)
				if file.ignored && !plainWord().MatchString(variable.Value) {
					f.values.add(variable.Value, false)
				}
			}
			if content, _ := disk.ReadText(file.path); file.ignored {
				f.envFiles = append(f.envFiles, strings.TrimSpace(content))
			}
		}
	}
}

type envFile struct {
	path    string
	ignored bool
}

// untrackedEnvFiles looks in the whole repository, but not inside ignored folders. Without git it looks in dir alone.
func untrackedEnvFiles(dir string) (files []envFile) {
	repo, err := git.Open(dir)
	if err != nil {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if HoldsVariables(entry.Name()) {
				files = append(files, envFile{filepath.Join(dir, entry.Name()), true})
			}
		}
		return files
	}
	status, _ := repo.Status("--ignored=matching", "--ignore-submodules=all", "--",
		":(top,icase)*env*", ":(top)*.vars*")
	for _, file := range status.Files {
		if (file.Kind == git.Ignored || file.Kind == git.Untracked) && HoldsVariables(file.Path) {
			files = append(files, envFile{filepath.Join(repo.Dir, file.Path), file.Kind == git.Ignored})
		}
	}
	return files
}

// isPublic reports whether a tracked file has a value too. Of one with several lines, it must have them all.
func (f *Filter) isPublic(value string) bool {
	public, asked := f.tracked[value]
	if !asked {
		// On standard input, no other user can read it.
		lines := strings.FieldsFunc(value, func(c rune) bool { return c == '\n' || c == '\r' })
		search := []string{"grep", "-q", "-F", "--all-match", "-f", "-", cmp.Or(f.Public, "HEAD"), "--", ":/"}
		if len(value) < long {
			search = slices.Insert(search, 1, "--word-regexp")
		}
		public = git.In(f.Dirs[0]).WithInput(strings.Join(lines, "\n")+"\n").Do(search...) == nil
		f.tracked[value] = public
	}
	return public
}

// Hide returns a text without its secrets.
func (f *Filter) Hide(text string) string {
	if len(text) < shortest {
		return text
	}
	f.once.Do(f.load)
	f.recall(text)
	found := formsIn(text)
	for _, match := range inPassing().FindAllStringSubmatch(text, -1) {
		if value := captured(match); mayBeSecret(value) && !placeholder().MatchString(value) {
			found = append(found, value)
		}
	}
	for value := range f.values {
		if strings.Contains(text, value[:min(len(value), long)]) && !f.isPublic(value) {
			found = append(append(found, value), cutShort(text, value)...)
		}
	}
	// One secret may be part of another.
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	for _, value := range found {
		if strings.Contains(text, value) && !f.isPublic(value) {
			text = withHidden(text, value)
		}
	}
	return text
}

// withHidden replaces a value, and a short one only where it is no part of a longer word or number.
func withHidden(text, value string) string {
	if len(value) >= long {
		return strings.ReplaceAll(text, value, Hidden)
	}
	word := regexp.MustCompile(`[[:alnum:]]*` + regexp.QuoteMeta(value) + `[[:alnum:]]*`)
	return word.ReplaceAllStringFunc(text, func(found string) string {
		if found == value {
			return Hidden
		}
		return found
	})
}

// cutShort lists the beginnings of a value that a text has because it was shortened there.
func cutShort(text, value string) (beginnings []string) {
	for end := long; end < len(value) && strings.Contains(text, value[:end]); end++ {
		if strings.Contains(text, value[:end]+"…") || strings.Contains(text, value[:end]+"...") {
			beginnings = append(beginnings, value[:end])
		}
	}
	return beginnings
}
