package work

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"ralph-loop/internal/loop"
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

const noLongerKept = "this version of it is no longer kept"

// Reader returns a function that gives a file's exact bytes and mode in a checkpoint. A link's bytes are its
// target, and a submodule is an empty folder. For a file that the checkpoint lacks, the error is fs.ErrNotExist.
func (r *Repo) Reader(c Checkpoint) (func(path string) ([]byte, fs.FileMode, error), error) {
	files, err := r.files(c)
	if err != nil {
		return nil, err
	}
	return func(path string) ([]byte, fs.FileMode, error) {
		content, mode, err := r.read(path, files[path])
		if err != nil {
			return nil, 0, &fs.PathError{Op: "read the saved", Path: path, Err: err}
		}
		return content, mode, nil
	}, nil
}

func (r *Repo) read(path string, f file) ([]byte, fs.FileMode, error) {
	switch f.form {
	case asStored:
		content, err := r.blob(f.id)
		return content, f.mode, err
	case withCRLF:
		content, err := r.blob(f.entry.id())
		return toCRLF(content), f.mode, err
	case asCheckedOut:
		return r.filtered(path, f)
	case submodule:
		return nil, fs.ModeDir, nil
	}
	return nil, 0, fs.ErrNotExist
}

func (r *Repo) blob(id string) ([]byte, error) {
	var content bytes.Buffer
	if err := r.withStore().Stream(&content, "cat-file", "blob", id); err != nil {
		return nil, fmt.Errorf("%s (%w)", noLongerKept, err)
	}
	return content.Bytes(), nil
}

func toCRLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// filtered gives a file as git would check it out.
func (r *Repo) filtered(path string, f file) ([]byte, fs.FileMode, error) {
	mode := f.mode
	switch {
	case strings.HasPrefix(string(f.entry), "120000"):
		target, err := r.blob(f.entry.id())
		return target, fs.ModeSymlink, err
	case mode == 0 && strings.HasPrefix(string(f.entry), "100755"):
		mode = 0o755
	case mode == 0:
		mode = 0o644
	}
	var content bytes.Buffer
	err := r.withStore().Stream(&content, "cat-file", "--filters", "--path="+r.prefix+path, f.entry.id())
	return content.Bytes(), mode, err
}

// hasCRLF reports whether a file is its entry's blob with CRLF for each LF.
func (r *Repo) hasCRLF(f file) bool {
	if f.form != asStored || f.id == f.entry.id() {
		return false
	}
	exact, errExact := r.blob(f.id)
	filtered, err := r.blob(f.entry.id())
	return err == nil && errExact == nil && bytes.Equal(exact, toCRLF(filtered))
}

// File is a file's bytes and mode. The zero File is none.
type File struct {
	Content string
	Mode    fs.FileMode
}

// AsCommitted returns some files as a checkout of HEAD has them. A submodule is left out.
func (r *Repo) AsCommitted(names []string) (map[string]File, error) {
	return r.filesOf(r.whole(), ofCommit("HEAD"), names)
}

// ofCommit stands for a commit's files, as git would check them out.
func ofCommit(commit string) Checkpoint { return Checkpoint{Checkpoint: loop.Checkpoint{Tree: commit}} }

// filesOf reads some files from a checkpoint of some view of the work tree, but for submodules.
func (r *Repo) filesOf(view *Repo, c Checkpoint, names []string) (map[string]File, error) {
	saved, err := view.files(c)
	files := map[string]File{}
	for _, name := range names {
		inView := strings.TrimPrefix(path.Join(r.prefix, name), view.prefix)
		if f := saved[inView]; f.form == absent {
			files[name] = File{}
		} else if f.form != submodule {
			content, mode, errRead := view.read(inView, f)
			files[name], err = File{string(content), mode}, cmp.Or(err, errRead)
		}
	}
	return files, err
}

// EditedSince returns those of some files that differ from a checkpoint by now, as they were in it.
func (r *Repo) EditedSince(s loop.State, checkpoint string, names []string) (map[string]File, error) {
	if len(names) == 0 {
		return nil, nil
	}
	view, then, errRead := r.widest(s.ID, checkpoint)
	now, errSave := view.Save(s, "now")
	changed, err := view.changedPaths(then.Tree, now.Tree)
	if err = cmp.Or(errRead, errSave, err); err != nil {
		return nil, err
	}
	return r.filesOf(view, then, intersect(r.FromTop(prefixed(view.prefix, changed)...), names))
}
