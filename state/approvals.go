package state

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
)

// Approval is the record, beside the pins, of the content that the user last approved for a settings file.
// Earlier ones are not kept, so an agent cannot go back to a version with fewer checks.
type Approval struct{ path, record string }

// ApprovalOf returns that of the file at a path, which need not exist.
func ApprovalOf(path string) Approval {
	a := Approval{path: filepath.Join(disk.Key(filepath.Dir(path)), filepath.Base(path))}
	if folder := UserFolder(); folder != "" {
		a.record = filepath.Join(folder, "approved", a.digest(""))
	}
	return a
}

// digest is not Hash, for which a file could be made to collide.
func (a Approval) digest(content string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(a.path+"\x00"+content)))
}

// Exists reports whether any content is approved.
func (a Approval) Exists() bool { return disk.Exists(a.record) }

// Covers reports whether this content is.
func (a Approval) Covers(content string) bool {
	recorded, _ := disk.Read(a.record)
	return string(recorded) == a.digest(content)
}

// Grant approves this content, and no other.
func (a Approval) Grant(content string) error {
	if a.record == "" {
		return errNoHome
	}
	if err := os.MkdirAll(filepath.Dir(a.record), 0o700); err != nil {
		return err
	}
	return disk.Replace(a.record, []byte(a.digest(content)))
}

// Forget removes the record.
func (a Approval) Forget() error {
	if err := os.Remove(a.record); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
