package work

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"ralph-loop/internal/loop"
)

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
