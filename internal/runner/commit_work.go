package runner

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
)

// setupList is the file with the stamps of what --setup changed. It exists once the worktree is ready for the agent.
func (a *attempt) setupList() string { return a.Dir + ".setup" }

// isSecret is true of .env and its variants, but not of their templates.
func isSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(c rune) bool { return c == '.' || c == '-' || c == '_' })
	if !isEnvFile(name) || words[0] != "env" && (words[0] != "envrc" || len(words) == 1) {
		return false
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}, word)
	})
}

// isEnvFile is true of secrets, templates and .envrc alike. None that git ignores is dropped unnamed.
func isEnvFile(name string) bool {
	return strings.HasPrefix(path.Base(name), ".env") && !strings.HasSuffix(name, "/")
}

// commitWork commits what a worker left uncommitted, and sets the attempt's Tip and Stranded. It leaves out
// the owned files, what is still as --setup left it, and secrets, which it sets aside.
func (f *fanIn) commitWork(a *attempt) error {
	var setUp fileHashes
	listed, err := os.ReadFile(a.setupList())
	if err != nil || !disk.Exists(filepath.Join(a.Dir, ".git")) {
		// Either the agent never started, and the checkout may be incomplete, or the worktree was removed.
		a.Tip, _ = f.git("rev-parse", "-q", "--verify", "refs/heads/"+a.Branch)
		return nil
	}
	// Without the list, everything counts as the agent's work, and nothing is lost.
	_ = json.Unmarshal(listed, &setUp)
	secrets, err := f.stage(a, setUp)
	if err != nil {
		return err
	}
	if err := f.commitStaged(a); err != nil {
		return err
	}
	return f.keepLeftOut(a, secrets)
}

// stage puts the agent's work into its worktree's index, and returns the secrets that the agent wrote.
func (f *fanIn) stage(a *attempt, setUp fileHashes) (secrets []string, err error) {
	codes, err := f.status(a.Dir, "--ignored=matching")
	if err != nil {
		return nil, err
	}
	add, leftOut, asSetUp := []string{"add", "-A", "--", "."}, f.shared.paths(), map[string]bool{}
	for name, stamp := range setUp {
		asSetUp[name] = stamp == f.hashOf(a.Dir, name)
		// A .envrc that --setup brought in is the user's own, unlike one that the agent wrote.
		secret := isSecret(name) || path.Base(name) == ".envrc" || codes[name] == ignored
		if asSetUp[name] || secret {
			leftOut = append(leftOut, name)
		}
		if secret && !asSetUp[name] && disk.Exists(filepath.Join(a.Dir, name)) {
			secrets = append(secrets, name)
		}
	}
	a.Unmergeable = nil
	for name, code := range codes {
		_, known := setUp[name]
		folder, nested := strings.CutSuffix(name, "/")
		ours := strings.Contains("/"+name, "/.loophaus/")
		if code == untracked && nested && !asSetUp[folder] {
			a.Unmergeable = append(a.Unmergeable, folder)
		}
		if !known && (code == untracked && isSecret(name) || code == ignored && isEnvFile(name)) {
			secrets = append(secrets, name)
		}
		if code == untracked && (nested || ours || isSecret(name)) {
			add = append(add, ":(exclude,literal)"+name)
		}
	}
	if _, err := f.gitIn(a.Dir, "", add...); err != nil {
		return nil, err
	}
	if err := f.onPaths(a.Dir, leftOut, "reset", "-q", a.Base); err != nil {
		return nil, err
	}
	entries, err := f.list(a.Dir, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") && !asSetUp[name] && f.holdsWork(a, name) {
			a.Unmergeable = append(a.Unmergeable, name)
		}
	}
	slices.Sort(a.Unmergeable)
	slices.Sort(secrets)
	return secrets, err
}

// holdsWork reports whether a submodule's folder has files or commits that exist nowhere else.
func (f *fanIn) holdsWork(a *attempt, name string) bool {
	dir := filepath.Join(a.Dir, name)
	if !disk.Exists(filepath.Join(dir, ".git")) {
		files, _ := os.ReadDir(dir)
		return len(files) > 0
	}
	args := []string{"rev-list", "-1", "--ignore-missing", "HEAD", "--branches", "--not", "--remotes"}
	if recorded, err := f.git("rev-parse", "-q", "--verify", a.Base+":"+name); err == nil {
		args = append(args, recorded)
	}
	unpublished, listErr := f.gitIn(dir, "", args...)
	codes, err := f.status(dir)
	return listErr != nil || err != nil || unpublished != "" || len(codes) > 0
}

// commitStaged puts the worktree's index on the attempt's branch.
func (f *fanIn) commitStaged(a *attempt) error {
	tree, err := f.gitIn(a.Dir, "", "write-tree")
	if err != nil {
		return err
	}
	last, err := f.gitIn(a.Dir, "", "rev-parse", "HEAD", "HEAD^{tree}")
	if err != nil {
		return err
	}
	tip, lastTree, _ := strings.Cut(last, "\n")
	branch := "refs/heads/" + a.Branch
	if left, _ := f.git("rev-list", "-1", branch, "^"+tip, "^"+a.Base); left != "" {
		a.Tip, a.Unmergeable = left, append(a.Unmergeable, "a checkout that left its own commits behind")
		return nil
	}
	if tree != lastTree {
		if tip, err = f.commit(tree, "feat: "+a.Subject, tip); err != nil {
			return err
		}
	}
	a.Tip = tip
	_, err = f.git("update-ref", branch, tip)
	return err
}
