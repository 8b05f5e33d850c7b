package work

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
)

// form says where a file's exact bytes are.
type form string

const (
	absent form = ""
	// The bytes are those of the blob with the file's id.
	asStored form = "stored"
	// They are those of the tree's blob, with CRLF for each LF.
	withCRLF form = "crlf"
	// They are whatever git's filters make of the tree's blob.
	asCheckedOut form = "git"

	submodule form = "submodule"
	folder    form = "folder"
)

// keptBits are the parts of a mode that are saved.
const keptBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky | fs.ModeSymlink

// file is what stands at a path.
type file struct {
	form form
	mode fs.FileMode
	// id is that of the exact bytes as a blob. A record leaves out one that its trees have.
	id string
	// entry is the tree's, if the file is in one.
	entry entry
}

// same reports whether putting one file in the other's place would change nothing.
func (f file) same(other file) bool {
	if f.form == asCheckedOut || other.form == asCheckedOut {
		sameMode := f.mode == other.mode || f.mode == 0 || other.mode == 0
		return sameMode && f.entry == other.entry && f.form != absent && other.form != absent
	}
	return f.id == other.id && f.mode == other.mode
}

// source is the entry that git unpacks the file from.
func (f file) source() entry {
	switch {
	case f.form != asStored:
		return f.entry
	case f.mode == fs.ModeSymlink:
		return entry("120000 " + f.id)
	}
	return entry("100644 " + f.id)
}

// usualFile is what a tree's entry stands for, unless the record says otherwise.
func (c Checkpoint) usualFile(e entry) file {
	f := file{form: asStored, mode: c.usualMode & 0o666, id: e.id(), entry: e}
	switch {
	case e.submodule():
		f.form, f.mode = submodule, 0
	case c.usualMode == 0:
		f.form, f.mode = asCheckedOut, 0
	case strings.HasPrefix(string(e), "120000"):
		f.mode = fs.ModeSymlink
	case strings.HasPrefix(string(e), "100755"):
		f.mode = c.usualMode
	}
	return f
}

// files returns all that a checkpoint holds.
func (r *Repo) files(c Checkpoint) (map[string]file, error) {
	entries, err := r.entries(c.Tree)
	unfiltered, errBytes := r.differences(c.Tree, cmp.Or(c.bytes, c.Tree))
	ids := map[string]string{}
	for _, d := range unfiltered {
		ids[d.path] = d.to.id()
	}
	files := make(map[string]file, len(entries))
	for name, e := range entries {
		f, unusual := c.exact[name]
		if !unusual {
			f = c.usualFile(e)
		}
		if f.entry = e; f.form == asStored && (!unusual || f.id == "") {
			f.id = cmp.Or(ids[name], e.id())
		}
		files[name] = f
	}
	return files, errors.Join(err, errBytes)
}

func modeOf(info fs.FileInfo) fs.FileMode {
	if info.Mode()&fs.ModeSymlink != 0 {
		return fs.ModeSymlink
	}
	return info.Mode() & keptBits
}

func holdsBytes(info fs.FileInfo) bool {
	return info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
}
