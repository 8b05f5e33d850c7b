package work

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
)

// A git tree has files as its filters and line-end rules leave them, and no mode but the run bit.
// So each file is compared with its blob, once, and what differs is saved beside the tree.

// saveExact completes a snapshot with the files that its tree does not describe.
func (r *Repo) saveExact(now *snapshot, files []treeFile, seen seenFiles) (err error) {
	if now.usualMode, err = r.usualMode(); err != nil {
		return err
	}
	dirty := newPathSet(now.dirty)
	inLFS := r.inLFS(files, seen, dirty)
	sparse := sync.OnceValue(r.isSparse)
	stillSeen := make([]byte, 0, 17*len(files))
	now.exact = map[string]file{}
	for _, d := range files {
		usual := now.usualFile(d.to)
		if usual.form == submodule || !d.found && sparse() {
			continue
		}
		f, known := seen.unusual[d.stamp], seen.stamps[d.stamp]
		if known && f.form == absent {
			f = usual
		}
		switch ownCopy := f.form == asStored && (dirty[d.path] || f.id != usual.id); {
		case !d.found:
			f = file{}
		case inLFS[d.path]:
			f = file{form: asCheckedOut}
		case !known || ownCopy && !r.store.has(f.id):
			if f, err = r.readExact(d, dirty[d.path]); err != nil {
				return err
			}
			if dirty[d.path] || f.id != usual.id {
				now.newBytes += d.size
			}
		}
		if d.stamp != 0 {
			stillSeen = appendSeen(stillSeen, d.stamp, f, usual)
		}
		f.mode, f.entry = d.mode, d.to
		if f != usual {
			now.exact[d.path] = f
		}
	}
	r.noteFolders(now, files)
	r.store.cache("seen", stillSeen)
	return nil
}

// readExact compares a file with its blob, and stores it unless a commit can give its bytes back.
func (r *Repo) readExact(d treeFile, dirty bool) (file, error) {
	blob, f := d.to.id(), file{form: asStored}
	hash := func(size int64, content io.Reader) (string, error) { return blobID(blob, size, content) }
	var err error
	f.id, err = readFile(r.onDisk(d.path), hash)
	switch {
	case err != nil:
		// It cannot be read, or has changed since git read it.
		return file{form: asCheckedOut}, nil
	case !dirty && f.id == blob, r.store.has(f.id):
	case !dirty && d.size <= maxUntrackedSize && isBlobWithCRLF(r.onDisk(d.path), blob):
		f.form = withCRLF
	default:
		f.id, err = r.copyToStore(blob, d.path, false)
	}
	return f, err
}

// isBlobWithCRLF spares a copy of each text file in a checkout with autocrlf.
func isBlobWithCRLF(path, blob string) bool {
	content, _ := os.ReadFile(path)
	withLF := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	id, _ := blobID(blob, int64(len(withLF)), bytes.NewReader(withLF))
	return id == blob && len(content) == len(withLF)+bytes.Count(withLF, []byte("\n"))
}

// inLFS picks the committed files that Git LFS holds. It loses no bytes, and they are too many to copy.
func (r *Repo) inLFS(files []treeFile, seen seenFiles, dirty pathSet) pathSet {
	if !disk.Exists(filepath.Join(r.commonDir, "lfs")) {
		return nil
	}
	var unknown []string
	for _, d := range files {
		if d.found && !seen.stamps[d.stamp] && !dirty[d.path] {
			unknown = append(unknown, d.path)
		}
	}
	found := pathSet{}
	answers, _ := git.In(r.onDisk("")).WithList(unknown).List("check-attr", "-z", "--stdin", "filter")
	for ; len(answers) >= 3; answers = answers[3:] {
		found[answers[0]] = answers[2] == "lfs"
	}
	return found
}

// noteFolders keeps the mode of each folder that has an unusual one, since it may be all that keeps its files private.
func (r *Repo) noteFolders(now *snapshot, files []treeFile) {
	visited := pathSet{"": true, ".": true}
	for _, d := range files {
		for dir := d.path[:max(strings.LastIndexByte(d.path, '/'), 0)]; !visited[dir]; dir = path.Dir(dir) {
			visited[dir] = true
			if info, err := os.Lstat(r.onDisk(dir)); err == nil && info.IsDir() && info.Mode().Perm() != now.usualMode {
				now.exact[dir] = file{form: folder, mode: modeOf(info)}
			}
		}
	}
}

// usualMode is the mode that the umask gives a new folder.
func (r *Repo) usualMode() (fs.FileMode, error) {
	probe := r.store.path("new-folder")
	_ = os.Mkdir(probe, 0o777)
	info, err := os.Stat(probe)
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

// appendSeen writes a file's stamp and, unless it is its blob, where its bytes are.
func appendSeen(text []byte, stamp uint64, f, usual file) []byte {
	text = strconv.AppendUint(text, stamp, 16)
	if f.form != usual.form || f.id != usual.id {
		text = append(text, " "+string(f.form)+" "+f.id...)
	}
	return append(text, '\n')
}

// seenFiles need not be read again. Nearly all are their blobs, so only the others have more than a stamp.
type seenFiles struct {
	stamps  map[uint64]bool
	unusual map[uint64]file
}

func (s store) readSeen() seenFiles {
	text, _ := os.ReadFile(s.path("seen"))
	seen := seenFiles{make(map[uint64]bool, len(text)/16), map[uint64]file{}}
	for line := range strings.Lines(string(text)) {
		line, whole := strings.CutSuffix(line, "\n")
		hex, rest, _ := strings.Cut(line, " ")
		stamp, err := strconv.ParseUint(hex, 16, 64)
		if err != nil || !whole {
			continue
		}
		seen.stamps[stamp] = true
		if kind, id, _ := strings.Cut(rest, " "); kind != "" {
			seen.unusual[stamp] = file{form: form(kind), id: id}
		}
	}
	return seen
}
