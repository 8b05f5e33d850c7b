//go:build unix

package work

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
)

func TestMain(m *testing.M) {
	if root := os.Getenv("CHECKPOINT_CHURN"); root != "" {
		churn(root)
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

// sh runs a script in dir. Only the script has an identity, so the code under test has none.
func sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", "commit() { git add -A; git commit -qm \"${1:-work}\"; }\n"+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), git.Command{}.AsUs().Env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

const (
	emptyRepo = "git init -q -b main --template=\n"
	smallRepo = emptyRepo + "echo a >a; echo b >b; mkdir d; echo c >d/c; commit first\n"
)

func newRepo(t testing.TB, script string) string {
	t.Helper()
	dir := t.TempDir() + "/my проект"
	must(t, os.Mkdir(dir, 0o700))
	sh(t, dir, script)
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, root, loopID, name string) (*Repo, loop.Checkpoint) {
	t.Helper()
	r, err := Open(root)
	must(t, err)
	c, err := r.Save(loop.State{ID: loopID}, name)
	must(t, err)
	return r, c
}

// restore brings back a checkpoint of the loop L.
func restore(r *Repo, name string, keep ...string) (Restored, error) {
	c, err := r.Find("L", name)
	if err != nil {
		return Restored{}, err
	}
	return r.Revert(Checkpoint{Loop: "L"}, Span{Since: c, Keep: keep})
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// onDisk describes every file by name, mode and content.
func onDisk(t testing.TB, dir string) string {
	t.Helper()
	var text strings.Builder
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() && e.Name() == ".git" {
			return cmp.Or(err, fs.SkipDir)
		}
		info, err := e.Info()
		if content, _ := os.ReadFile(filepath.Join(dir, name)); !e.IsDir() || info.Mode().Perm() == 0o700 {
			target, _ := os.Readlink(filepath.Join(dir, name))
			fmt.Fprintf(&text, "%q %v %q %q\n", name, info.Mode(), target, content)
		}
		return err
	}))
	return text.String()
}
