package plugin

import (
	"bytes"
	"os"

	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
)

// Survey looks at the hosts that options name, and changes nothing.
func Survey(options Options) ([]host.Setup, error) {
	p, targets, err := choose(options)
	if err != nil {
		return nil, err
	}
	_, same, err := ownBinary(p.Binary)
	if err != nil {
		return nil, err
	}
	var setups []host.Setup
	for _, h := range targets {
		setup := h.survey(p)
		setup.SameBinary = same
		setups = append(setups, setup)
	}
	return setups, nil
}

func (h target) survey(p place) host.Setup {
	s := host.Setup{
		Host: h.Name, Title: h.Title, Found: h.found(), Project: p.Project,
		Dir: h.Dir, Entry: h.HooksFile, Binary: p.Binary,
	}
	if len(h.Hooks) == 0 {
		s.Entry, s.Command = h.Files[0].Path, []string{p.Binary, "hook", "--host", h.Name}
	} else {
		stop := h.Hooks[0]
		s.Command = append([]string{stop.Command}, stop.Args...)
	}
	for _, file := range h.Files {
		state, err := file.State()
		s.Present = s.Present || state == host.Current || state == host.Stale
		switch {
		case err != nil:
			s.Faults = append(s.Faults, err.Error())
		case state == host.Absent:
			s.Faults = append(s.Faults, file.Path+" is missing")
		case state == host.Stale:
			s.Faults = append(s.Faults, file.Path+" is stale")
		case state == host.Foreign && !file.Optional:
			s.Faults = append(s.Faults, file.Path+" is not ours")
		}
	}
	if !h.sharesHooks() {
		return s
	}
	shared, err := openSettings(h.HooksFile, nil)
	if err == nil {
		s.Present = s.Present || len(shared.ownHooks()) > 0
		err = shared.addHooks(h.Hooks)
	} else if data, _ := os.ReadFile(h.HooksFile); mentionsUs(data) {
		s.Present = true
	}
	if err != nil {
		s.Faults = append(s.Faults, loop.AsReason(err))
	} else if shared.edited {
		s.Faults = append(s.Faults, "our hooks in "+h.HooksFile+" are missing or stale")
	}
	return s
}

// mentionsUs looks for our hooks in a file that cannot be parsed.
func mentionsUs(data []byte) bool { return bytes.Contains(data, []byte(host.HookInfix)) }
