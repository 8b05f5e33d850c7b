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

func TestAnAgentsCarriedCommitDoesNotTakeBackTheUsers(t *testing.T) {
	// The attempt was carried onto a base that has a later commit of the user's.
	root := newRepo(t, `git init -q -b main; git commit -q --allow-empty -m start
		git switch -qc attempt; echo own >own; git add own; git commit -qm Own
		git switch -q main; echo mine >mine; git add mine; git commit -qm Mine
		git switch -q attempt; git merge -q --no-edit main; git switch -q main`)
	repo, err := Open(root)
	must(t, err)
	kept, err := repo.MergeOwn(repo.Head(), repo.Head(), repo.TipOf("attempt"), "Lid", "feat: lid")
	must(t, err)
	equal(t, "the user's file", sh(t, root, `printf %s "$(git ls-tree --name-only `+kept+` mine)"`), "mine")
}
