package criteria

import "slices"

// Checks returns the commands that build, lint and test the project at root, and notes on what they leave out.
func Checks(root string) (commands, notes []string) {
	p, detected := openProject(root), map[string]detection{}
	var kinds []string
	for _, kind := range []string{"build", "lint", "test"} {
		d := p.detect(kind)
		notes = append(notes, d.problems...)
		if command := d.command(); command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
			kinds, detected[kind] = append(kinds, kind), d
		}
	}
	return commands, append(slices.Compact(notes), p.uncovered(kinds, detected)...)
}
