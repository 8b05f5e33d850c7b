package work

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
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

// Patch is the difference between two trees as a unified diff, without some files.
func (r *Repo) Patch(from, to string, without []string) (string, error) {
	args := []string{"diff-tree", "-r", "-p", "-M", "--end-of-options", from, to, "--"}
	local := slices.DeleteFunc(slices.Clone(without), func(name string) bool { return !filepath.IsLocal(name) })
	return r.withStore().Run(append(args, prefixed(":(exclude,literal)", local)...)...)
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
