package main

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// These commands put a release's stored files in place. They work out each name as that release did, and never ask
// the product, which might have changed its mind.

func pinName(root string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(root))
	return strconv.FormatUint(hash.Sum64(), 36)
}

// pins FOLDER moves stored pins into the home folder, for this project. It names them as release 0.1.0 did.
func pins(ts *testscript.TestScript, _ bool, args []string) {
	root := realPath(ts, ".")
	moveStored(ts, args[0], filepath.Join(ts.Getenv("HOME"), ".local/state/ralph-loop"),
		strings.NewReplacer("NAME", pinName(root)), strings.NewReplacer("PROJECT", root))
}

// stored FROM TO moves stored files, for this project, and fills in what depends on where that is. A file named
// *.base64 is decoded, and @END@ ends one that has no last line end. $WORKTREE names a loop's own worktree.
func stored(ts *testscript.TestScript, _ bool, args []string) {
	root, home, name := realPath(ts, "."), realPath(ts, ts.Getenv("HOME")), ts.Getenv("WORKTREE")
	spell := func(path string) string { return path }
	if _, err := os.Stat(strings.ToUpper(root)); err == nil {
		spell = strings.ToLower
	}
	pin := pinName(spell(root))
	worktree := filepath.Join(home, ".local/state/ralph-loop/loop-worktrees", pin, name, name)
	settings, _ := os.ReadFile(filepath.Join(root, ".ralph-loop.toml"))
	approval := func(content []byte) string {
		return fmt.Sprintf("%x", sha256.Sum256(append([]byte(spell(root)+"/.ralph-loop.toml\x00"), content...)))
	}
	fill := strings.NewReplacer("@PROJECT@", root, "@HOME@", home, "@PIN@", pin, "@WORKTREE_PIN@", pinName(spell(worktree)),
		"@APPROVAL@", approval(nil), "@APPROVED@", approval(settings), "@END@\n", "")
	moveStored(ts, args[0], ts.MkAbs(args[1]), fill, fill)
}

func realPath(ts *testscript.TestScript, path string) string {
	resolved, err := filepath.EvalSymlinks(ts.MkAbs(path))
	ts.Check(err)
	return resolved
}

func moveStored(ts *testscript.TestScript, from, to string, names, texts *strings.Replacer) {
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(from)), ".", func(name string, entry fs.DirEntry, err error) error {
		path, encoded := strings.CutSuffix(filepath.Join(to, names.Replace(name)), ".base64")
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(path, 0o700))
		}
		content := []byte(texts.Replace(ts.ReadFile(filepath.Join(from, name))))
		if encoded {
			content, err = base64.StdEncoding.DecodeString(string(content))
		}
		return errors.Join(err, os.WriteFile(path, content, 0o600))
	}))
	ts.Check(os.RemoveAll(ts.MkAbs(from)))
}
