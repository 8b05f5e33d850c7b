package project

import (
	"slices"
	"strings"
)

// Detection is what was found for one kind of check.
type Detection struct {
	// Kind is "test", "build" or "lint".
	Kind     string
	Commands []string
	// Problems say why a command that the project has is not used.
	Problems []string
	// folders are those in which one toolchain's commands check its code. Detect makes them into the covered parts.
	folders []string
	covered []part
}

// found is a command that checks the code in some folders. An empty command checks nothing.
func found(command string, folders ...string) Detection {
	if command == "" {
		return Detection{}
	}
	return Detection{Commands: []string{command}, folders: folders}
}

func (d *Detection) add(more Detection) {
	d.Commands = append(d.Commands, more.Commands...)
	d.Problems = append(d.Problems, more.Problems...)
	d.folders = append(d.folders, more.folders...)
}

// Command is one line that runs all the commands.
func (d *Detection) Command() string { return strings.Join(d.Commands, " && ") }

// Detect finds the commands that test, build or lint the project.
func (p *Project) Detect(kind string) Detection {
	all := Detection{Kind: kind}
	for _, t := range toolchains() {
		if t.detect == nil {
			continue
		}
		d := t.detect(p, kind)
		all.add(d)
		for _, folder := range d.folders {
			all.covered = append(all.covered, part{folder, t.language})
		}
	}
	return p.withMake(all)
}

// Checks returns the commands that build, lint and test the project at root, and notes on what they leave out.
func Checks(root string) (commands, notes []string) {
	p := Open(root)
	var used []Detection
	for _, kind := range []string{"build", "lint", "test"} {
		d := p.Detect(kind)
		notes = append(notes, d.Problems...)
		if command := d.Command(); command != "" && !slices.Contains(commands, command) {
			commands, used = append(commands, command), append(used, d)
		}
	}
	return commands, append(slices.Compact(notes), p.Uncovered(used)...)
}

func commandOfKind(kind, test, build, lint string) string {
	return map[string]string{"test": test, "build": build, "lint": lint}[kind]
}
