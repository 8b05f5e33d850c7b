package doctor

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
	"ralph-loop/plugin"
)

// versionPatience allows for a host that unpacks itself at its first start.
const versionPatience = 20 * time.Second

// gitForMerges is the first git that merges without a work tree.
const gitForMerges = "2.38.0"

// program is a host or git, with the version that is on PATH.
type program struct {
	name, title string
	host.Versions
	// found means that it is on PATH. version is empty if it did not say.
	found   bool
	version string
}

func gitProgram() *program {
	return &program{name: "git", title: "git", Versions: host.Versions{Tried: "2.30.2"}}
}

func hostProgram(name string) *program {
	spec, _ := hosts.Named(name)
	return &program{name: name, title: spec.Traits().Title, Versions: spec.Versions}
}

// WarnOfOldVersions follows an install. It names each host with our files, and git, that is too old or untried.
func WarnOfOldVersions(options plugin.Options, out io.Writer) {
	var programs []*program
	// The install has reported whatever makes a survey fail.
	setups, _ := plugin.Survey(options)
	for _, setup := range setups {
		if setup.Present {
			programs = append(programs, hostProgram(setup.Host))
		}
	}
	programs = append(programs, gitProgram())
	readVersions(programs...)
	for _, p := range programs {
		if objection, _ := p.objection(); objection != "" {
			_, _ = fmt.Fprintf(out, "\nWarning: %s.\nPlease %s.\n", objection, p.upgrade())
		}
	}
}

// readVersions asks all at once, since a host takes a second or more to answer.
func readVersions(programs ...*program) {
	ctx, cancel := context.WithTimeout(context.Background(), versionPatience)
	defer cancel()
	var asking sync.WaitGroup
	for _, p := range programs {
		asking.Go(func() {
			var said strings.Builder
			cmd := exec.Command(p.name, "--version")
			cmd.Stdout, cmd.Env, p.found = &said, hosts.ChildEnvironment(), cmd.Err == nil
			if p.found && proc.Run(ctx, cmd) == nil {
				p.version = text.VersionIn(said.String())
			}
		})
	}
	asking.Wait()
}

// report is the doctor's line on the program.
func (p *program) report(f *host.Findings) {
	switch objection, cannotWork := p.objection(); {
	case cannotWork:
		f.Fail(objection, p.upgrade())
	case objection != "":
		f.Note(objection, p.upgrade())
	case !p.found:
		f.Note(p.name+" is not on PATH, so its version is unknown; the oldest that was tried is "+p.Tried, "")
	case p.version == "":
		f.Note("`"+p.name+" --version` gave no version; the oldest that was tried is "+p.Tried, "")
	default:
		f.OK("version " + p.version)
	}
}

// objection says what is wrong with the version, if it is known.
func (p *program) objection() (objection string, cannotWork bool) {
	is := p.title + " " + p.version + " is "
	switch {
	case p.version == "":
		return "", false
	case text.IsOlder(p.version, p.Needed):
		return is + "too old: " + p.Lack, true
	case text.IsOlder(p.version, p.Tried):
		return is + "older than any that was tried", false
	case p.name == "git" && text.IsOlder(p.version, gitForMerges):
		return is + "too old for --parallel, --shard and `ralph-loop merge`", false
	}
	return "", false
}

func (p *program) upgrade() string {
	wanted := p.Tried
	if p.name == "git" {
		wanted = gitForMerges
	}
	return "upgrade " + p.title + " to " + wanted + " or later"
}
