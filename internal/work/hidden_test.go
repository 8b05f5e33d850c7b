//go:build unix

package work

import (
	"path/filepath"
	"testing"
)

func TestATreeHasWhatGitWasToldToOverlook(t *testing.T) {
	const assume, skip = "git update-index --assume-unchanged ", "git update-index --skip-worktree "
	for _, c := range []struct{ name, script, root, pass, want string }{
		{"assume-unchanged", "", "", assume + "a b; echo x >a; rm b", "[{a modified} {b deleted}]"},
		{"skip-worktree", skip + "a b", "", "echo x >a; rm b", "[{a modified} {b deleted}]"},
		{"both, in a subfolder", skip + "a d/c;" + assume + "d/c", "d", "echo x | tee c >../a", "[{c modified}]"},
		{"an edit that is taken back", skip + "a; echo mine >a", "", "echo a >a", "[{a modified}]"},
		{"an edit from before", skip + "a; echo mine >a", "", "git update-index --no-skip-worktree a", "[]"},
		{"a bit alone", "", "", assume + "a;" + skip + "b; touch a b", "[]"},
		{"a split index", "git update-index --split-index;" + skip + "a", "", "echo x >a", "[{a modified}]"},
		{"a sparse checkout", "", "", "git sparse-checkout set --sparse-index e;" + assume + "a", "[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := filepath.Join(newRepo(t, smallRepo+c.script), c.root)
			r, before := save(t, root, "L", "0")
			sh(t, root, c.pass)
			bits := sh(t, root, "git ls-files -v")
			_, after := save(t, root, "L", "1")
			changes, err := r.Diff(before.Tree, after.Tree)
			must(t, err)
			equal(t, "changes", changes, c.want)
			equal(t, "the user's index", sh(t, root, "git ls-files -v"), bits)
		})
	}
}
