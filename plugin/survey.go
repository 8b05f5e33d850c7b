package plugin

import (
	"bytes"
	"os"
)

// Setup is what stands on disk for one host at one level, compared with what Install would write.
type Setup struct {
	// Host is the value of --host, and Title the name that people know.
	Host, Title string
	// Found means that the host is on this machine, and Present that some of our files or hooks are in it.
	Found, Present bool
	// Project is the project's root, or empty at user level.
	Project string
	// Dir is the host's folder at this level, and UserDir the one at user level.
	Dir, UserDir string
	// Entry is the file through which the host reaches us: its hooks, or the OpenCode shim.
	Entry string
	// Binary is the program that the hooks should call. SameBinary means that it is a copy of this one.
	Binary     string
	SameBinary bool
	// Command is the stop hook as Install writes it: a program and its arguments, or one shell line.
	Command []string
	// Faults say what is missing or out of date.
	Faults []string
}

// Survey looks at the hosts that options name, and changes nothing.
func Survey(options Options) ([]Setup, error) {
	p, hosts, err := choose(options)
	if err != nil {
		return nil, err
	}
	_, same, err := ownBinary(p.binary)
	if err != nil {
		return nil, err
	}
	var setups []Setup
	for _, h := range hosts {
		setup := h.survey(p)
		setup.SameBinary = same
		setups = append(setups, setup)
	}
	return setups, nil
}

func (h host) survey(p place) Setup {
	s := Setup{
		Host: h.name, Title: h.title, Found: h.found(), Project: p.project,
		Dir: h.dir, UserDir: h.userDir, Entry: h.hooksFile, Binary: p.binary,
	}
	if len(h.hooks) == 0 {
		s.Entry, s.Command = h.files[0].path, []string{p.binary, "hook", "--host", h.name}
	} else {
		stop := h.hooks[0].handler
		s.Command = append([]string{stop.Command}, stop.Args...)
	}
	for _, a := range h.files {
		standing, err := a.standing()
		s.Present = s.Present || standing == current || standing == stale
		switch {
		case err != nil:
			s.Faults = append(s.Faults, err.Error())
		case standing == absent:
			s.Faults = append(s.Faults, a.path+" is missing")
		case standing == stale:
			s.Faults = append(s.Faults, a.path+" is stale")
		case standing == foreign && !a.optional:
			s.Faults = append(s.Faults, a.path+" is not ours")
		}
	}
	if !h.sharesHooks() {
		return s
	}
	shared, err := openSettings(h.hooksFile, nil)
	if err == nil {
		s.Present = s.Present || len(shared.ownHooks()) > 0
		err = shared.addHooks(h.hooks)
	} else if data, _ := os.ReadFile(h.hooksFile); mentionsUs(data) {
		s.Present = true
	}
	if err != nil {
		s.Faults = append(s.Faults, err.Error())
	} else if shared.edited {
		s.Faults = append(s.Faults, "our hooks in "+h.hooksFile+" are missing or stale")
	}
	return s
}

// mentionsUs looks for our hooks in a file that cannot be parsed.
func mentionsUs(data []byte) bool { return bytes.Contains(data, []byte(hookInfix)) }
