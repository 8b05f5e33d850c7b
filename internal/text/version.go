package text

import (
	"slices"
	"strconv"
	"strings"
)

var dottedNumber = Pattern(`\d+(\.\d+)+`)

// VersionIn finds the first dotted number, as in "codex-cli 0.177.3" or "git version 2.47.1.windows.2".
func VersionIn(said string) string { return dottedNumber().FindString(said) }

// IsOlder compares two versions. An empty one is older than any other.
func IsOlder(version, than string) bool {
	return slices.Compare(versionNumbers(version), versionNumbers(than)) < 0
}

// versionNumbers are a version's first three, with 0 for those that it lacks.
func versionNumbers(version string) []int {
	all := make([]int, 3)
	for i, part := range strings.Split(version, ".") {
		if i < len(all) {
			all[i], _ = strconv.Atoi(part)
		}
	}
	return all
}
