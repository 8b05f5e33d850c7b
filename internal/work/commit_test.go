//go:build unix

package work

import (
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/secret"
)

func TestACommitThatAKillCutShortIsFinishedByTheNext(t *testing.T) {
	// The branch has moved, and the index has not.
	root := newRepo(t, `git init -q; echo open >plan; git add plan; git commit -qm plan
		echo done >plan; git commit -qam marked; git read-tree HEAD^`)
	repo, err := Open(root)
	must(t, err)
	_, err = repo.Commit(loop.State{}, Commit{Private: Private{Secrets: &secret.Filter{Dirs: []string{root}}}, Files: []string{"plan"}, Message: "again"})
	must(t, err)
	equal(t, "the status and the last commit", sh(t, root, `printf "[%s] %s" "$(git status --porcelain)" "$(git log -1 --format=%s)"`), "[] marked")
}
