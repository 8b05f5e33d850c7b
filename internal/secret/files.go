package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// IsCredential reports whether a file in the first of Dirs has a secret that is not public yet. Its name alone counts
// only if it is new.
func (f *Filter) IsCredential(name string) bool {
	file := filepath.Join(f.Dirs[0], name)
	isNew := func() bool { return !git.In(f.Dirs[0]).HasFile(f.Public, name) }
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	base := strings.ToLower(info.Name())
	if (IsEnvFile(base) || keyFile().MatchString(base)) && isNew() {
		return true
	}
	f.once.Do(f.load)
	content, _ := disk.ReadText(file)
	// A template may be all that the ignored file was ever made from.
	isCopy := slices.Contains(f.envFiles, strings.TrimSpace(content)) && strings.Contains(content, "=") &&
		!isTemplate(base)
	f.recall(content)
	found := formsIn(content)
	if loginFile().MatchString(strings.ToLower(name)) {
		for _, match := range login().FindAllStringSubmatch(content, -1) {
			if !placeholder().MatchString(captured(match)) {
				found = append(found, strings.TrimSpace(match[0]))
			}
		}
	}
	for value, named := range f.values {
		if named && isMadeUp(value) && strings.Contains(content, value) {
			found = append(found, value)
		}
	}
	return isCopy && isNew() || slices.ContainsFunc(found, func(value string) bool { return !f.isPublic(value) })
}

// isMadeUp tells a key from a word such as "postgres" or "changeme", which ordinary work may well have too.
func isMadeUp(value string) bool {
	const longerThanAWord = 20
	return !placeholder().MatchString(value) &&
		(len(value) >= longerThanAWord || len(value) >= long && strings.ContainsAny(value, "0123456789"))
}
