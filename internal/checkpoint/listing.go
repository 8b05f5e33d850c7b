package checkpoint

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
	path := r.store.path("listing")
	kept, _ := os.ReadFile(path)
	if header, listing, _ := bytes.Cut(kept, []byte("\n")); string(header) == listingHeader(tree, listing) {
		return entriesIn(listing), nil
	}
	listing, err := r.list(tree)
	if err == nil {
		// If this fails, the next checkpoint only takes longer.
		_ = os.Remove(path)
		_ = r.store.put(path, append([]byte(listingHeader(tree, listing)+"\n"), listing...))
	}
	return entriesIn(listing), err
}

// listingHeader has a checksum, because the file is not synced, and a crash may leave a part of it.
func listingHeader(tree string, listing []byte) string {
	return fmt.Sprintf("%s %x", tree, crc32.ChecksumIEEE(listing))
}

func (r *Repo) list(tree string) ([]byte, error) {
	var listing bytes.Buffer
	if err := r.withStore().Stream(&listing, "ls-tree", "-r", "-z", "--full-tree", tree); err != nil {
		return nil, err
	}
	return listing.Bytes(), nil
}

func entriesIn(listing []byte) []difference {
	lines := git.SplitList(string(listing))
	list := make([]difference, 0, len(lines))
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		mode, id := about[:len("100644")], about[strings.LastIndexByte(about, ' ')+1:]
		list = append(list, difference{path: name, to: entry(mode + " " + id)})
	}
	return list
}
