package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// check is one command line.
type check struct {
	line string
	// runs are the commands that an entry point of the project comes down to. A toolchain's usual command has none,
	// and tool is then the words by which an entry point shows that it does the same.
	runs []string
	tool string
	// folder is where it runs, if that is not the root.
	folder string
}

// isPartOf reports whether the other check does all that this one does.
func (c check) isPartOf(other check) bool {
	if c.folder != other.folder {
		return false
	}
	if len(c.runs) > 0 {
		return !slices.ContainsFunc(c.runs, func(command string) bool { return !slices.Contains(other.runs, command) })
	}
	words := splitAt(strings.Join(other.runs, " "), " /")
	return c.tool != "" && strings.Contains(" "+strings.Join(words, " ")+" ", " "+c.tool+" ")
}

func (c check) String() string { return inFolder(cmp.Or(c.folder, "."), c.line) }

// Detection is what was found for one kind of check.
type Detection struct {
	// Problems say why a command that the project has is not used.
	Problems []string
	checks   []check
	// folders are those in which one toolchain's commands check its code. They are made into the covered parts.
	folders []string
	covered []part
	// isWhole means that one entry point speaks for the whole project.
	isWhole bool
}

// found is a usual command that checks the code in some folders. An empty command checks nothing.
func found(command, tool string, folders ...string) Detection {
	if command == "" {
		return Detection{}
	}
	return Detection{checks: []check{{line: command, tool: tool}}, folders: folders}
}

func (d *Detection) add(more Detection) {
	d.checks = append(d.checks, more.checks...)
	d.Problems = append(d.Problems, more.Problems...)
	d.folders = append(d.folders, more.folders...)
	d.covered = append(d.covered, more.covered...)
}

// Command is one line that runs all the commands.
func (d Detection) Command() string { return strings.Join(linesOf(d.checks), " && ") }

func linesOf(checks []check) (lines []string) {
	for _, c := range checks {
		lines = append(lines, c.String())
	}
	return lines
}

// Detect finds the commands of one kind: "test", "build", "lint" or "types".
func (p *Project) Detect(kind string) Detection {
	d := p.detectHere(kind)
	for _, inner := range p.inner() {
		d.add(inner.detectHere(kind))
	}
	d.checks = withoutRepeats(d.checks, nil)
	return d
}

// detectHere looks at the project's own folder. The checks and the parts that it returns are placed from the top.
func (p *Project) detectHere(kind string) Detection {
	var usual Detection
	for _, t := range toolchains() {
		d := t.commands(p, kind)
		for _, folder := range d.folders {
			d.covered = append(d.covered, part{path.Join(p.folder, folder), t.language})
		}
		usual.add(d)
	}
	d := p.entryPointOr(usual, kind)
	for i := range d.checks {
		d.checks[i].folder = p.folder
	}
	return d
}

// findInner returns the projects in folders, such as backend and frontend, whose language has no tests here.
func (p *Project) findInner() (inner []*Project) {
	// With more, a loop is about one of them, and should not wait for all.
	const most = 5
	here := p.detectHere("test")
	if here.isWhole {
		return nil
	}
	var covered []part
	for _, candidate := range p.parts() {
		isTested := slices.ContainsFunc(here.covered, func(c part) bool { return c.language == candidate.language })
		isTaken := slices.ContainsFunc(inner, func(other *Project) bool { return other.folder == candidate.folder })
		depth := strings.Count(path.Join("/", strings.TrimPrefix(candidate.folder, p.folder+"/")), "/")
		if isTested || isTaken || candidate.folder == p.folder || depth > 2 || slices.Contains(covered, candidate) {
			continue
		}
		project := open(p.top, candidate.folder)
		if d := project.detectHere("test"); slices.Contains(d.covered, candidate) {
			inner, covered = append(inner, project), append(covered, d.covered...)
		}
		if len(inner) > most {
			return nil
		}
	}
	return inner
}

// withoutRepeats leaves out each check that another does too: one of these, or of those that are kept anyway.
func withoutRepeats(checks, kept []check) []check {
	for i := 0; i < len(checks); i++ {
		if slices.ContainsFunc(slices.Concat(checks[:i], checks[i+1:], kept), checks[i].isPartOf) {
			checks = slices.Delete(checks, i, i+1)
			i--
		}
	}
	return checks
}

// Checks returns the commands, to be run in root, that check the nearest project with tests at or above one of its
// folders. The notes say what they leave out, and the gravest is last.
func Checks(root, folder string) (commands, notes []string) {
	p := open(root, folder)
	for p.folder != "." && p.detectHere("test").Command() == "" {
		p = open(root, path.Dir(p.folder))
	}
	var others []check
	tests := p.Detect("test")
	for _, kind := range []string{"build", "types", "lint"} {
		d := p.Detect(kind)
		notes = append(notes, d.Problems[:min(1, len(d.Problems))]...)
		others = append(others, slices.DeleteFunc(d.checks, func(c check) bool {
			// A toolchain's tests compile the code themselves.
			return kind == "build" && c.runs == nil && len(tests.checks) > 0
		})...)
	}
	checks := append(withoutRepeats(others, tests.checks), tests.checks...)
	var missing []string
	for _, c := range checks {
		if program := missingFrom(c.line); program != "" && !slices.Contains(missing, program) {
			missing = append(missing, program)
		}
	}
	notes = slices.Concat(notes, tests.Problems, p.Untested())
	if missing != nil {
		notes = append(notes, "The checks need "+strings.Join(missing, " and ")+" on PATH before a loop starts.")
	}
	if p.folder != "." {
		notes = append(notes, "These check only "+p.folder+", and every loop in this repository gets them.")
	}
	return linesOf(checks), notes
}

func commandOfKind(kind, test, build, lint string) string {
	return map[string]string{"test": test, "build": build, "lint": lint}[kind]
}
