// Package doctor finds out whether a loop would work here, and names the fix for whatever would stop it.
package doctor

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/plugin"
	"ralph-loop/state"
)

// Run examines the hosts that options name, as they would start in dir, and the loop there.
// It reports whether it found no fault; a note is not one.
func Run(options plugin.Options, dir string, out io.Writer) (healthy bool) {
	root := cmp.Or(options.Project, state.RootOf(dir, ""))
	return run(host.Checkup{Findings: &host.Findings{Out: out}, Root: root, System: "/"}, options, dir)
}

func run(c host.Checkup, options plugin.Options, dir string) bool {
	if err := checkHosts(c, options); err != nil {
		c.Fail(loop.AsReason(err), "")
	}
	checkGit(c)
	checkLoop(c, dir)
	found := "No problem"
	if c.Faults > 0 {
		found = loop.Count(c.Faults, "problem")
	}
	_, _ = fmt.Fprintf(c.Out, "\n%s found.\n", found)
	return c.Faults == 0
}

func checkHosts(c host.Checkup, options plugin.Options) error {
	users, errUser := plugin.Survey(plugin.Options{Host: options.Host})
	projects, errProject := plugin.Survey(plugin.Options{Host: options.Host, Project: c.Root})
	if err := cmp.Or(errUser, errProject); err != nil {
		return err
	}
	var all []host.Checkup
	for i := range users {
		c.User, c.Project = users[i], projects[i]
		c.Installed = registrations(c)
		if options.Host != "" || c.Project.Found {
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		c.Fail("not installed: found none of "+hosts.Titles(hosts.All()), "install one, then run `ralph-loop install`")
	}
	notInstalled := c.Fail
	if slices.ContainsFunc(all, func(c host.Checkup) bool { return len(c.Installed) > 0 }) {
		notInstalled = c.Note
	}
	// A host may unpack itself or write its settings when it starts, so one without our files is not asked.
	programs := map[string]*program{}
	for _, c := range all {
		if len(c.Installed) > 0 {
			programs[c.User.Host] = hostProgram(c.User.Host)
		}
	}
	readVersions(slices.Collect(maps.Values(programs))...)
	for _, c := range all {
		_, _ = fmt.Fprintln(c.Out, c.User.Title)
		spec, _ := hosts.Named(c.User.Host)
		for _, setup := range c.Installed {
			checkRegistration(c, spec, setup)
		}
		switch {
		case len(c.Installed) > 0:
			programs[c.User.Host].report(c.Findings)
			spec.Doctor(c)
		case options.Project != "":
			notInstalled("not installed", reinstall(c.Project))
		default:
			notInstalled("not installed", reinstall(c.User))
		}
	}
	return nil
}

func registrations(c host.Checkup) (found []host.Setup) {
	if c.User.Present {
		found = append(found, c.User)
	}
	if c.Project.Present && c.Project.Project != "" {
		found = append(found, c.Project)
	}
	if spec, _ := hosts.Named(c.User.Host); spec.Marketplace != nil {
		found = append(found, spec.Marketplace(c)...)
	}
	return found
}

// checkRegistration fires only what Install would write: a project's files may have come from anyone.
func checkRegistration(c host.Checkup, spec host.Spec, s host.Setup) {
	for _, fault := range s.Faults {
		c.Fail(fault, reinstall(s))
	}
	if s.Binary != "" && !s.SameBinary {
		if _, err := os.Stat(s.Binary); err != nil {
			c.Fail("the binary "+s.Binary+" is missing", reinstall(s))
			return
		}
		c.Fail("the binary "+s.Binary+" is stale or damaged: it differs from this one, version "+plugin.Version,
			reinstall(s))
	}
	if len(s.Faults) > 0 {
		return
	}
	if err := fire(spec, s); err != nil {
		c.Fail("the hook in "+s.Entry+" did not continue a test loop: "+err.Error(), reinstall(s))
		return
	}
	c.OK("the hook in " + s.Entry + " continued a test loop")
}

func checkGit(c host.Checkup) {
	_, _ = fmt.Fprintln(c.Out, "Git")
	git := gitProgram()
	readVersions(git)
	if !git.found {
		c.Note("git is not on PATH: a loop works, but has no checkpoints, rollback or branch", "install git")
		return
	}
	git.report(c.Findings)
}

func checkLoop(c host.Checkup, dir string) {
	store := state.Find(dir)
	if store == nil {
		return
	}
	_, _ = fmt.Fprintln(c.Out, "This project")
	if _, err := store.Read(); err != nil {
		c.Fail("bad state: "+err.Error(), "mend the file, or delete .loophaus/state.json to drop the loop")
		return
	}
	c.OK("the loop's state can be read")
}

func reinstall(s host.Setup) string {
	if s.Project != "" {
		return "run `ralph-loop install --host " + s.Host + " --project`"
	}
	return "run `ralph-loop install --host " + s.Host + "`"
}
