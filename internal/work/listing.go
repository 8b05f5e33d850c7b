package work

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"ralph-loop/internal/git"
)

// entries returns every file of a tree.
func (r *Repo) entries(tree string) ([]difference, error) {
	listing, err := r.list(tree)
	return entriesIn(listing), err
}

// committedEntries is entries for the tree of HEAD. Many passes share one, so its listing is kept.
func (r *Repo) committedEntries(tree string) ([]difference, error) {
	kept, _ := os.ReadFile(r.store.path("listing"))
	if header, listing, _ := bytes.Cut(kept, []byte("\n")); string(header) == listingHeader(tree, listing) {
		return entriesIn(string(listing)), nil
	}
	listing, err := r.list(tree)
	if err == nil {
		r.store.cache("listing", []byte(listingHeader(tree, []byte(listing))+"\n"+listing))
	}
	return entriesIn(listing), err
}

// listingHeader has a checksum, because the file is not synced, and a crash may leave a part of it.
func listingHeader(tree string, listing []byte) string {
	return fmt.Sprintf("%s %x", tree, crc32.ChecksumIEEE(listing))
}

func (r *Repo) list(tree string) (string, error) {
	return r.withStore().Run("ls-tree", "-r", "-z", "--full-tree", tree)
}

func entriesIn(listing string) []difference {
	lines := git.SplitList(listing)
	list := make([]difference, 0, len(lines))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		mode, id := about[:len("100644")], about[strings.LastIndexByte(about, ' ')+1:]
		list = append(list, difference{path: name, to: entry(mode + " " + id)})
	}
	return list
}
