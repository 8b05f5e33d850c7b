package state

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/migrate"
	"ralph-loop/internal/text"
)

// pinsCompactedAt bounds the pin file. Appending is much cheaper than replacing, so most writes append.
const pinsCompactedAt = 64 << 10

// pin is the loop's record outside the work tree, which edits to state.json cannot change.
type pin struct {
	Format int    `json:"format"`
	Root   string `json:"root"`
	// Before is the stamp of the state file that was about to be replaced. While the file still has
	// it, that write never landed, and the pin alone is right.
	Before string `json:"before,omitempty"`
	// After is the hash of what was written in its place, if that agrees with the pin in everything.
	After string     `json:"after,omitempty"`
	Loop  loop.State `json:"loop"`

	// line is the pin as it was read.
	line []byte
}

// pinFile holds one project's pins, a line for each write. The last whole line counts.
type pinFile struct {
	root string
	// stem is the path without its extension, and empty when the user has no state folder.
	stem string
	size int64
}

var errNoHome = text.Error("there is no folder to pin the loop's terms in", "Set HOME or XDG_STATE_HOME")

// UserFolder is where pins are kept, or "" if the environment names no such place.
func UserFolder() string {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = os.Getenv("LOCALAPPDATA")
	}
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil || !filepath.IsAbs(home) {
			return ""
		}
		base = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(base, "ralph-loop")
}

func (s *Store) pinFile() *pinFile {
	if s.pins == nil {
		s.pins = &pinFile{root: disk.RealPath(s.Root)}
		s.pins.stem = pinStem(s.pins.root)
		if disk.MayIgnoreCase && s.pins.stem != "" && !disk.Exists(s.pins.path()) {
			s.pins.stem = cmp.Or(migrate.FindPins(UserFolder(), s.pins.root), s.pins.stem)
		}
	}
	return s.pins
}

// HasPin reports whether any loop has ever run in this project. It makes no search, as every idle stop asks.
func (s *Store) HasPin() bool {
	stem := pinStem(disk.RealPath(s.Root))
	return stem != "" && disk.Exists(stem+pinExtension)
}

// RunnerFolder is where `run` keeps what no file in the work tree may decide, such as the agent's
// command. It is beside the pins, and is created if it is missing.
func (s *Store) RunnerFolder() (string, error) {
	stem := s.Checkout().pinFile().stem
	if stem == "" {
		return "", errNoHome
	}
	folder := stem + runnerExtension
	if s.checkout != nil {
		// Each has a copy for checks of its own.
		folder = filepath.Join(folder, SparesFolder, "checks-"+strconv.Itoa(s.worker))
	}
	return folder, os.MkdirAll(folder, 0o700)
}

func (p *pinFile) path() string { return p.stem + pinExtension }

// read returns nil when there is no pin that can be read, which callers treat as pins that are lost.
func (p *pinFile) read() (*pin, error) {
	p.size = 0
	if p.stem == "" {
		return nil, nil
	}
	file, err := disk.Open(p.path())
	if err != nil {
		return nil, nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, nil
	}
	p.size = info.Size()
	var found *pin
	_ = lastLine(file, p.size, func(line []byte) bool {
		candidate := pin{line: line}
		err := json.Unmarshal(line, &candidate)
		if err == nil && strings.EqualFold(candidate.Root, p.root) || candidate.Format > format {
			found = &candidate
		}
		return found != nil
	})
	if found != nil && found.Format > format {
		return nil, text.Error(fmt.Sprintf("%s has format %d", p.path(), found.Format), "Install a newer ralph-loop")
	}
	if found != nil && found.Format < format {
		migrate.Sentences([]byte(gjson.GetBytes(found.line, "loop").Raw), &found.Loop)
	}
	return found, nil
}

// write records a loop. A durable write is synced, and leaves no earlier line to fall back on.
func (p *pinFile) write(next pin, durable bool) error {
	if p.stem == "" {
		return errNoHome
	}
	next.Format, next.Root = format, p.root
	line, err := jsondoc.Encode(next, "")
	if err != nil {
		return err
	}
	if !durable && p.size > 0 && p.size < pinsCompactedAt {
		file, err := os.OpenFile(p.path(), os.O_RDWR|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return appendLine(file, line)
	}
	if err := os.MkdirAll(filepath.Dir(p.stem), 0o700); err != nil {
		return err
	}
	return disk.Replace(p.path(), append(line, '\n'))
}
