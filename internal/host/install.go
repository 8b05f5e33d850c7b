package host

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph-loop/internal/jsondoc"
)

// Mark is in every file that we write whole. A file without it belongs to someone else.
const Mark = "Managed by ralph-loop install, which overwrites edits."

// Place is where an installation goes: one user's machine, and perhaps only one project on it.
type Place struct {
	Project string
	// Binary is the stable copy that every hook calls, and Version its release.
	Binary, Version string
	// Commands are what the user can type, for each host to write in its own form.
	Commands []CommandFile
}

// Installation is what one host needs at one place.
type Installation struct {
	// UserDir holds the user's own settings, and Dir those of this place.
	UserDir, Dir string
	// Sign, where it exists, shows that the host is in use. It is Dir, unless projects have that folder anyway.
	Sign  string
	Files []File
	// HooksFile is where the host reads hooks. It is shared with other tools unless it is among Files.
	HooksFile string
	// Hooks start with the stop event. A host that has none reaches us through the first of Files.
	Hooks []Hook
	// CapFile holds the block cap, for a host that has one.
	CapFile string
	// Advice follows an install. ShiftWarning follows a removal that moved other tools' hooks up.
	Advice, ShiftWarning string
}

// Installation starts one, given the host's folder for the user and its folder's name in a project.
func (p Place) Installation(userDir, inProject string) Installation {
	dir, begin := userDir, "start a new session"
	if p.Project != "" {
		dir, begin = filepath.Join(p.Project, inProject), "start it in "+p.Project+", trust the folder,"
	}
	return Installation{UserDir: userDir, Dir: dir, Sign: dir, Advice: begin + ` and type /ralph-loop "your task"`}
}

// InHome returns a path in the user's home folder.
func InHome(names ...string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(append([]string{home}, names...)...)
}

// Folder returns the folder that an environment variable names, or else the usual one.
func Folder(variable, usual string) string {
	if value := os.Getenv(variable); value != "" {
		if dir, err := filepath.Abs(value); err == nil {
			return dir
		}
	}
	return usual
}

// CommandFile is a command's text: Markdown with front matter.
type CommandFile string

// Field returns a value from the front matter.
func (c CommandFile) Field(name string) string {
	_, rest, _ := strings.Cut(string(c), "\n"+name+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// Body returns what follows the front matter.
func (c CommandFile) Body() string {
	_, body, _ := strings.Cut(string(c), "\n---\n")
	return strings.TrimSpace(body)
}

// Skill writes the command as a skill under a host's folder, with more lines of front matter and the body given.
func (c CommandFile) Skill(dir, more, body string) File {
	name := c.Field("name")
	return File{
		Path: filepath.Join(dir, "skills", name, "SKILL.md"),
		Content: "---\n# " + Mark + "\nname: " + name + "\ndescription: " + c.Field("description") + "\n" + more +
			"---\n" + body + "\n",
		Optional: name == PlanCommand,
	}
}

// File is a file that is wholly ours.
type File struct {
	Path, Content string
	// Optional means that loops work without it, so another tool may keep the name.
	Optional bool
}

// FileState is how a File compares with what is on disk.
type FileState int

// A Stale file is ours and out of date, and a Foreign one is someone else's.
const (
	Absent FileState = iota
	Current
	Stale
	Foreign
)

// State reads the file.
func (f File) State() (FileState, error) {
	data, err := os.ReadFile(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Absent, nil
	case err != nil:
		return Absent, err
	case string(data) == f.Content:
		return Current, nil
	case bytes.Contains(data, []byte(Mark)), len(bytes.TrimSpace(data)) == 0:
		return Stale, nil
	}
	return Foreign, nil
}

// ToJSON writes one of our own values, which always encode, with no HTML escapes.
func ToJSON(value any, indent string) string {
	text, _ := jsondoc.Encode(value, indent)
	return string(text)
}

// Setup is what stands on disk for one host at one level, compared with what Install would write.
type Setup struct {
	// Host is the value of --host, and Title the name that people know.
	Host, Title string
	// Found means that the host is on this machine, and Present that some of our files or hooks are in it.
	Found, Present bool
	// Project is the project's root, or empty at user level.
	Project string
	// Dir is the host's folder at this level.
	Dir string
	// Entry is the file through which the host reaches us: its hooks, or our plugin for it.
	Entry string
	// Binary is the program that the hooks should call. SameBinary means that it is a copy of this one.
	Binary     string
	SameBinary bool
	// Command is the stop hook as Install writes it: a program and its arguments, or one shell line.
	Command []string
	// Faults say what is missing or out of date.
	Faults []string
}
