//go:build unix

package work

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestTrimKeepsFiveLoopsAndYoungUndos(t *testing.T) {
	root := newRepo(t, smallRepo+"git worktree add -q ../live; git worktree add -q ../gone")
	live, _ := save(t, root+"/../live", "0", "0")
	gone, _ := save(t, root+"/../gone", "0", "0")
	sh(t, root, "git worktree remove ../gone")
	r, _ := save(t, root, "L", "0")
	for _, days := range []time.Duration{31, 29} {
		sh(t, root, fmt.Sprintf("echo %d >book", days))
		done, err := restore(r, "0")
		must(t, err)
		undo, err := r.Find("L", done.Undo)
		must(t, err)
		undo.saved = time.Now().Add(-days * 24 * time.Hour)
		must(t, r.store.write(undo))
	}
	for _, id := range strings.Fields("M N O P Q R") {
		save(t, root, id, "0")
	}
	equal(t, "records", strings.Fields(sh(t, r.store.path("loops"), "echo */*")), "[L/undo-2 N/0 O/0 P/0 Q/0 R/0]")
	equal(t, "other work trees", []bool{live.store.exists(), gone.store.exists()}, "[true false]")
	_, err := restore(r, "undo-2")
	must(t, err)
	equal(t, "what the undo held", sh(t, root, "cat book"), "29")
}

func TestOldVersionsOfALargeFileAreBounded(t *testing.T) {
	const size, passes = 3 << 20, 16
	root := newRepo(t, smallRepo)
	r, err := Open(root)
	must(t, err)
	s, random, database := loop.State{ID: "L"}, rand.NewChaCha8([32]byte{}), make([]byte, size)
	var first string
	for s.Pass = 0; s.Pass <= passes; s.Pass++ {
		_, _ = random.Read(database)
		must(t, os.WriteFile(root+"/test.db", database, 0o600))
		must(t, os.WriteFile(root+"/a", fmt.Append(nil, s.Pass), 0o644))
		first = cmp.Or(first, string(database))
		saved, err := r.Save(s, strconv.Itoa(s.Pass))
		must(t, err)
		s.Progress.StartFrom(saved)
	}
	kilobytes, _ := strconv.Atoi(strings.Fields(sh(t, root, "du -sk .git"))[0])
	if most := (largeKept + 4*size) >> 10; kilobytes > most {
		t.Errorf("%d KB are in use, and at most %d should be", kilobytes, most)
	}
	done, err := restore(r, "2")
	must(t, err)
	equal(t, "an old pass", sh(t, root, "cat a")+", "+done.NotRestored(), "2, test.db (this version of it is no longer kept)")
	_, err = restore(r, "0")
	must(t, err)
	restored, _ := os.ReadFile(root + "/test.db")
	equal(t, "the start is whole", string(restored) == first, true)
}
