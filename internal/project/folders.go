package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
)

// The names of folders that hold nobody's work. What is in a cache may be passed over or thrown away, so a name that
// a project may also use for its own files is none.
const (
	records    = ".git .loophaus"
	packages   = "node_modules .venv"
	testCaches = "__pycache__ .pytest_cache"
	caches     = records + " " + packages + " " + testCaches + " .cache .mypy_cache .ruff_cache"

	// These say something only in their place: among installed packages, or where git ignores them.
	packageCaches = ".cache .vite .vite-temp .vitest .tmp"
	buildCaches   = ".cache .tox .nox .gradle .turbo .next"
	outputs       = "target build dist"

	vendored   = "vendor site-packages"
	notOwnCode = "third_party venv testdata fixtures __fixtures__"
	// besideTheCode are folders of which nobody expects tests.
	besideTheCode = "example examples sample samples demo demos doc docs website playground templates " +
		"bench benches benchmark benchmarks fuzz script scripts tools hack ci bin public static assets contrib extra"
)

// hasPart reports whether any part of a path is in a list of names.
func hasPart(name, names string) bool { return anyAmong(strings.Split(name, "/"), names) }

// InFolder reports whether a file lies below a folder with one of the names, in any letter case.
func InFolder(file, names string) bool { return hasPart(strings.ToLower(path.Dir(file)), names) }

// IsRecord reports whether a path is or lies in git's folder, or ours.
func IsRecord(name string) bool { return hasPart(name, records) }

// IsCache reports whether a path is or lies in a folder that tools fill, and nobody works in.
func IsCache(name string) bool { return hasPart(name, caches) }

// IsInstalled reports a file that is someone else's.
func IsInstalled(file string) bool { return IsCache(path.Dir(file)) || InFolder(file, vendored) }

// IsPackageCache reports the name of a folder that tools put beside installed packages.
func IsPackageCache(name string) bool { return shell.Among(name, packageCaches) }

// HasCacheTag reports a folder that calls itself a cache, as a Python environment may too.
func HasCacheTag(dir string) bool { return disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) }

// IsPythonEnvironment reports a folder that venv or its like has made.
func IsPythonEnvironment(dir string) bool { return disk.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// IsTaggedBuild reports a folder with a cache's tag that the next build fills again.
func IsTaggedBuild(dir string) bool { return HasCacheTag(dir) && !IsPythonEnvironment(dir) }

// IsBuild reports whether a folder that git ignores is a cache, a link to a shared build, or a build whose absolute
// paths lead back to the project.
func IsBuild(dir string, isLink bool) bool {
	name := filepath.Base(dir)
	if shell.Among(name, buildCaches) || IsTaggedBuild(dir) {
		return true
	}
	if isLink && (shell.Among(name, outputs+" out bin obj coverage") || strings.HasPrefix(name, "bazel-")) {
		return true
	}
	return slices.ContainsFunc([]string{"CMakeCache.txt", "meson-info", ".rustc_info.json"}, func(sign string) bool {
		return disk.Exists(filepath.Join(dir, sign))
	})
}
