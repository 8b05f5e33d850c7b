// Package hosts is the one table of agent hosts, and what follows from it.
package hosts

import (
	"slices"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/host/claude"
	"ralph-loop/internal/host/codex"
	"ralph-loop/internal/host/gemini"
	"ralph-loop/internal/host/opencode"
)

// All returns the table. Where any host would do, the first is taken.
func All() []host.Spec {
	return []host.Spec{
		claude.Spec(),
		opencode.Spec(),
		codex.Spec(),
		gemini.Spec(),
	}
}

// Named returns the host that --host calls name.
func Named(name string) (host.Spec, bool) {
	for _, spec := range All() {
		if spec.Traits().Name == name {
			return spec, true
		}
	}
	return host.Spec{}, false
}

// Names lists the values of --host.
func Names() (names []string) {
	for _, spec := range All() {
		names = append(names, spec.Traits().Name)
	}
	return names
}

// Detect returns the host that wrote a payload. Later hosts copy the fields of earlier ones, so they are
// asked first, and a payload that none knows is the first host's.
func Detect(payload []byte) host.Spec {
	all, fields := All(), gjson.ParseBytes(payload)
	for _, spec := range slices.Backward(all) {
		if spec.Wrote != nil && spec.Wrote(fields) {
			return spec
		}
	}
	return all[0]
}
