package review

import (
	"os"
	"strings"
	"unicode"

	"ralph-loop/internal/disk"
)

// quotable is the gist of all that the reviewer was handed. The prompt holds no verdict, but the reviewer can
// read the same text in the project's files, and quote it from there.
func (m Material) quotable(root string) string {
	var all strings.Builder
	for _, s := range m.sections(root) {
		all.WriteString(gist(s.data))
	}
	if m.DiffFile != "" {
		diff, _ := os.ReadFile(disk.Resolve(root, m.DiffFile)) // what we cannot read, the reviewer could not quote
		all.WriteString(gist(string(diff)))
	}
	return all.String()
}

// gist keeps only letters and digits, so a text is the same in a diff, a comment or a string literal.
func gist(s string) string {
	s = strings.NewReplacer(`\n`, "", `\r`, "", `\t`, "").Replace(s)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
