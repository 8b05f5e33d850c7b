package secret

import (
	"os"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
)

// largestRead bounds the files that are searched. A larger one is data.
const largestRead = 1 << 20

// IsCredential reports whether a file has a secret that is not public yet. Its name alone counts only if it is new.
func (f *Filter) IsCredential(file string, isNew bool) bool {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	base := strings.ToLower(info.Name())
	if isNew && (IsEnvFile(base) || keyFile().MatchString(base)) {
		return true
	}
	if info.Size() > largestRead {
		return false
	}
	f.once.Do(f.load)
	content, _ := disk.ReadText(file)
	// A template may be all that the ignored file was ever made from.
	isCopy := slices.Contains(f.envFiles, strings.TrimSpace(content)) && strings.Contains(content, "=") &&
		!isTemplate(base)
	found := formsIn(content)
	if loginFile().MatchString(base) {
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
	return isNew && isCopy || slices.ContainsFunc(found, func(value string) bool { return !f.isPublic(value) })
}

// isMadeUp tells a key from a word such as "postgres" or "changeme", which ordinary work may well have too.
func isMadeUp(value string) bool {
	const long = 20
	return !placeholder().MatchString(value) && (len(value) >= long || strings.ContainsAny(value, "0123456789"))
}
