package disk

import (
	"path/filepath"
	"runtime"
	"strings"
)

// MayIgnoreCase is true on the systems whose volumes usually take a name in any letter case.
const MayIgnoreCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"

// Key is the one spelling of a path under which things about it are kept: RealPath, with each name in lower case
// where that leads to the same place. So folders that differ only in case, on a volume that allows it, differ in key.
func Key(path string) string {
	if path = RealPath(path); !MayIgnoreCase {
		return path
	}
	return foldCase(path, Same)
}

// foldCase asks about each name, since a path may cross volumes, and Windows sets the rule for each folder.
func foldCase(path string, same func(a, b string) bool) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		// A drive's letter and a server's name have no case.
		return strings.ToLower(path)
	}
	if lower := strings.ToLower(name); lower != name && same(path, filepath.Join(parent, lower)) {
		name = lower
	}
	return filepath.Join(foldCase(parent, same), name)
}

// SameName reports whether two paths are equal, but for a letter case that the volume ignores.
func SameName(a, b string) bool {
	return a == b || MayIgnoreCase && strings.EqualFold(a, b) && Same(a, b)
}
