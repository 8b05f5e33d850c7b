//go:build unix

package work

import (
	"fmt"
	"testing"
)

func TestAKeptListingIsUsedOnlyWhileItIsRight(t *testing.T) {
	const listing = "listing=$(echo .git/" + storesFolder + "/*/listing); test -s \"$listing\"\n"
	for _, c := range []struct{ name, script, file string }{
		{"the same commit", "", "d/c"},
		{"a new commit", "echo e >e; commit", "e"},
		{"a file that a crash cut short", `head -c 70 "$listing" >part; mv part "$listing"`, "d/c"},
		{"a file that a crash emptied", `: >"$listing"`, "d/c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := newRepo(t, smallRepo)
			save(t, root, "L", "0")
			// Git has no record of this mode, so it is saved only if the file is listed.
			sh(t, root, fmt.Sprintf("%s%s\nchmod 600 %s", listing, c.script, c.file))
			r, _ := save(t, root, "L", "1")
			want := onDisk(t, root)
			sh(t, root, "rm "+c.file)
			_, err := restore(r, "1")
			must(t, err)
			equal(t, "files", onDisk(t, root), want)
		})
	}
}
