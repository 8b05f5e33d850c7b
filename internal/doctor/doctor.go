// Package doctor finds out whether a loop would work here, and names the fix for whatever would stop it.
package doctor

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"ralph-loop/internal/text"
	"ralph-loop/plugin"
	"ralph-loop/state"
)

// Run examines the hosts that options name, as they would start in dir, and the loop there.
// It reports whether it found no fault; a note is not one.
func Run(options plugin.Options, dir string, out io.Writer) (healthy bool) {
	e := &exam{out: out, project: cmp.Or(options.Project, state.RootOf(dir, "")), system: "/"}
	return e.run(options, dir)
}

// exam is one run of the doctor.
type exam struct {
	out     io.Writer
	project string
	// system is the root under which administrators' settings lie.
	system string
	faults int
}

func (e *exam) run(options plugin.Options, dir string) bool {
	if err := e.hosts(options); err != nil {
		e.fail(err.Error(), "")
	}
	e.loop(dir)
	switch e.faults {
	case 0:
		e.say("\nNo problem found.")
	case 1:
		e.say("\n1 problem found.")
	default:
		e.say(fmt.Sprintf("\n%d problems found.", e.faults))
	}
	return e.faults == 0
}

// levels is one host as it stands for the user and in the project.
type levels struct {
	user, project plugin.Setup
	// installed lists the registrations through which the host would reach us.
	installed []plugin.Setup
}

func (e *exam) hosts(options plugin.Options) error {
	users, errUser := plugin.Survey(plugin.Options{Host: options.Host})
	projects, errProject := plugin.Survey(plugin.Options{Host: options.Host, Project: e.project})
	if err := cmp.Or(errUser, errProject); err != nil {
		return err
	}
	var all []levels
	for i := range users {
		l := levels{user: users[i], project: projects[i]}
		if l.user.Present {
			l.installed = append(l.installed, l.user)
		}
		if l.project.Present && l.project.Project != "" {
			l.installed = append(l.installed, l.project)
		}
		if l.user.Host == "claude" {
			l.installed = append(l.installed, e.marketplace(l)...)
		}
		if options.Host != "" || l.project.Found {
			all = append(all, l)
		}
	}
	if len(all) == 0 {
		e.fail("not installed: found none of Claude Code, OpenCode, Codex and Gemini CLI", "install one, then run `ralph-loop install`")
	}
	nowhere := !slices.ContainsFunc(all, func(l levels) bool { return len(l.installed) > 0 })
	for _, l := range all {
		e.say(l.user.Title)
		wanted := l.user
		if options.Project != "" {
			wanted = l.project
		}
		switch {
		case len(l.installed) > 0:
			e.host(l)
		case nowhere:
			e.fail("not installed", reinstall(wanted))
		default:
			e.note("not installed", reinstall(wanted))
		}
	}
	return nil
}

func (e *exam) host(l levels) {
	for _, setup := range l.installed {
		e.registration(setup)
	}
	switch l.user.Host {
	case "claude":
		e.claude(l)
	case "opencode":
		e.opencode(l)
	case "codex":
		e.codex(l)
	case "gemini":
		e.gemini(l)
	}
}

// registration fires only what Install would write: a project's files may have come from anyone.
func (e *exam) registration(s plugin.Setup) {
	for _, fault := range s.Faults {
		e.fail(fault, reinstall(s))
	}
	if s.Binary != "" && !s.SameBinary {
		if _, err := os.Stat(s.Binary); err != nil {
			e.fail("the binary "+s.Binary+" is missing", reinstall(s))
			return
		}
		e.fail("the binary "+s.Binary+" is stale or damaged: it differs from this one, version "+plugin.Version, reinstall(s))
	}
	if len(s.Faults) > 0 {
		return
	}
	if err := fire(s); err != nil {
		e.fail("the hook in "+s.Entry+" did not continue a test loop: "+err.Error(), reinstall(s))
		return
	}
	e.line("ok", "the hook in "+s.Entry+" continued a test loop", "")
}

func (e *exam) loop(dir string) {
	store := state.Find(dir)
	if store == nil {
		return
	}
	e.say("This project")
	if _, err := store.Read(); err != nil {
		e.fail("bad state: "+err.Error(), "mend the file, or delete .loophaus/state.json to drop the loop")
		return
	}
	e.line("ok", "the loop's state can be read", "")
}

func reinstall(s plugin.Setup) string {
	if s.Project != "" {
		return "run `ralph-loop install --host " + s.Host + " --project`"
	}
	return "run `ralph-loop install --host " + s.Host + "`"
}

func (e *exam) fail(fault, fix string) {
	e.faults++
	e.line("FAIL", fault, fix)
}

func (e *exam) note(advice, fix string) { e.line("note", advice, fix) }

func (e *exam) line(label, finding, fix string) {
	e.say(fmt.Sprintf("  %-6s%s", label, text.OneLine(finding, 0)))
	if fix != "" {
		e.say("        fix: " + text.OneLine(fix, 0))
	}
}

func (e *exam) say(line string) { _, _ = fmt.Fprintln(e.out, line) }
