package fork

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/project"
	"ralph-loop/internal/shell"
)

// pythonEnv has Python import the fork's code, and install into the fork's environment. command may name one.
func (f *Fork) pythonEnv(command string) (env []string) {
	if active := os.Getenv("VIRTUAL_ENV"); f.Relocate(active) != active {
		env = append(env, "VIRTUAL_ENV="+f.Relocate(active))
	}
	if shared := os.Getenv("UV_PROJECT_ENVIRONMENT"); filepath.IsAbs(shared) {
		own := f.Relocate(shared)
		if own == shared {
			own = filepath.Join(f.Dir, ".venv")
		}
		env = append(env, "UV_PROJECT_ENVIRONMENT="+own)
	}
	if paths := pythonPath(f.sitesFor(command), f.fromAnyCheckout()); paths != "" {
		env = append(env, "PYTHONPATH="+paths)
	}
	return env
}

// sitesFor lists the folders in which a command may find or make an editable install.
func (f *Fork) sitesFor(command string) []string {
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, word := range slices.Concat(shell.Invocations(command)...) {
		if word = ExpandHome(word); filepath.IsAbs(word) && project.IsPythonEnvironment(filepath.Join(word, "../..")) {
			environments = append(environments, filepath.Join(word, "../.."))
		}
	}
	return append(sitesOf(environments), f.Sites...)
}

// ReturnInstalls follows a command that may have pointed an environment of the user's at the fork, as
// `pip install -e .` does, and points that at the checkout. Commands in the fork still import its own code.
func (f *Fork) ReturnInstalls(command string) (err error) {
	if f == nil || f.checkout == "" {
		return nil
	}
	// Python's source doubles the backslashes of a Windows path.
	doubled := func(path string) string { return strings.ReplaceAll(path, `\`, `\\`) }
	back := Fork{aliases: []alias{{f.Top, f.checkout}, {doubled(f.Top), doubled(f.checkout)}}}
	for _, site := range slices.DeleteFunc(f.sitesFor(command), func(s string) bool { return disk.Within(f.Top, s) }) {
		names, _ := doublestar.Glob(os.DirFS(site), "{*.pth,*.egg-link,*editable*.py,*.dist-info/direct_url.json}")
		for _, name := range names {
			content, _ := disk.Read(filepath.Join(site, name))
			if moved := back.Relocate(string(content)); moved != string(content) {
				err = errors.Join(err, disk.Replace(filepath.Join(site, name), []byte(moved)))
			}
		}
	}
	return err
}

// sitesOf lists the folders in which environments keep their packages.
func sitesOf(environments []string) (sites []string) {
	for _, env := range environments {
		if env != "" {
			found, _ := filepath.Glob(filepath.Join(env, "lib", "*", "site-packages"))
			sites = append(append(sites, found...), filepath.Join(env, "Lib", "site-packages"))
		}
	}
	return sites
}

// sites lists those of the checkout's environments and, for a project with Python in it, of the Pythons on PATH.
func (w *walk) sites() []string {
	sites := sitesOf(w.environments)
	if !slices.ContainsFunc(w.tracked, func(e indexEntry) bool { return strings.HasSuffix(e.name, ".py") }) {
		return sites
	}
	ctx, cancel := context.WithTimeout(w.ctx, 10*time.Second)
	defer cancel()
	for _, python := range []string{"python3", "python"} {
		var said strings.Builder
		// The two flags keep it from running any code of the project's.
		cmd := exec.Command(python, "-I", "-S", "-c",
			`import site; print(site.getusersitepackages(), *site.getsitepackages(), sep="\n")`)
		cmd.Dir, cmd.Stdout = filepath.Join(w.From, w.prefix), &said
		if proc.Run(ctx, cmd) == nil {
			for line := range strings.Lines(said.String()) {
				sites = append(sites, strings.TrimSpace(line))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(sites)))
}

// pythonPath puts a fork before the folders that the editable installs in some sites lead to. move leads a path to
// the fork. The result is empty if that changes nothing.
func pythonPath(sites []string, move func(string) string) string {
	var folders []string
	for _, site := range sites {
		entries, _ := os.ReadDir(site)
		for _, e := range entries {
			folders = append(folders, editableFolders(filepath.Join(site, e.Name()), move)...)
		}
	}
	slices.Sort(folders)
	given := os.Getenv("PYTHONPATH")
	var paths []string
	for _, path := range filepath.SplitList(given) {
		paths = append(paths, move(path))
	}
	if all := strings.Join(append(paths, slices.Compact(folders)...), string(filepath.ListSeparator)); all != given {
		return all
	}
	return ""
}

// fromAnyCheckout returns what leads a path in any work tree of the repository to the same place in the fork.
func (f *Fork) fromAnyCheckout() func(string) string {
	ours := sync.OnceValues(func() (git.Repo, error) { return git.Open(f.From) })
	return func(path string) string {
		if moved := f.Relocate(path); moved != path || !filepath.IsAbs(path) || f.From == "" {
			return moved
		}
		folder, name := path, ""
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			folder, name = filepath.Split(path)
		}
		theirs, err := git.Open(folder)
		if repo, ourErr := ours(); err != nil || ourErr != nil || !disk.Same(theirs.CommonDir, repo.CommonDir) {
			return path
		}
		return filepath.Join(f.Top, theirs.Prefix, name)
	}
}

// editableFolders reads a .pth file, which lists folders, or setuptools' finder, which lists packages.
func editableFolders(file string, move func(string) string) (folders []string) {
	isFinder := shell.Wildcard("__editable__*finder.py", filepath.Base(file))
	if !isFinder && filepath.Ext(file) != ".pth" {
		return nil
	}
	content, _ := disk.ReadText(file)
	for line := range strings.Lines(content) {
		if isFinder && !strings.HasPrefix(line, "MAPPING") {
			continue
		} else if isFinder {
			// It is Python, which doubles the backslashes of a Windows path.
			line = strings.ReplaceAll(line, `\\`, `\`)
		}
		for name := range strings.SplitSeq(strings.TrimSpace(line), "'") {
			if !filepath.IsAbs(name) {
				continue
			}
			if moved := move(name); moved != name {
				if isFinder {
					moved = filepath.Dir(moved)
				}
				folders = append(folders, moved)
			}
		}
	}
	return folders
}
