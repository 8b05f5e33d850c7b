package work

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"ralph-loop/internal/disk"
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
	// id is that of the exact bytes as a blob.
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
	files := make(map[string]file, len(entries))
	for _, d := range entries {
		f, unusual := c.exact[d.path]
		if !unusual {
			f = c.usualFile(d.to)
		}
		f.entry = d.to
		files[d.path] = f
	}
	return files, err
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

// readFile hands a file's bytes, or a link's target, to read.
func readFile(path string, read func(size int64, content io.Reader) (string, error)) (string, error) {
	if target, err := os.Readlink(path); err == nil {
		return read(int64(len(target)), strings.NewReader(target))
	}
	content, err := disk.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	info, err := content.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", errors.Join(err, errors.New(path+" is no longer a file"))
	}
	return read(info.Size(), content)
}

// copyToStore returns the id of a file's exact bytes.
func (r *Repo) copyToStore(anyID, name string, durable bool) (string, error) {
	return readFile(r.onDisk(name), func(size int64, content io.Reader) (string, error) {
		return r.store.add(anyID, "blob", size, content, durable)
	})
}
