// Package hosts is the one table of agent hosts, and what follows from it.
package hosts

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/host/claude"
	"ralph-loop/internal/host/codex"
	"ralph-loop/internal/host/copilot"
	"ralph-loop/internal/host/gemini"
	"ralph-loop/internal/host/kilo"
	"ralph-loop/internal/host/opencode"
)

var table = sync.OnceValue(func() []host.Spec {
	return []host.Spec{claude.Spec(), opencode.Spec(), codex.Spec(), gemini.Spec(), copilot.Spec(), kilo.Spec()}
})

// All returns the table. Where any host would do, the first is taken.
func All() []host.Spec { return slices.Clone(table()) }

// Named returns the host that --host calls name.
func Named(name string) (host.Spec, bool) {
	for _, spec := range table() {
		if spec.Traits().Name == name {
			return spec, true
		}
	}
	return host.Spec{}, false
}

// Names lists the values of --host.
func Names() (names []string) {
	for _, spec := range table() {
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

// Caller returns the host that sent a payload to a hook which is registered for the one given.
func Caller(registered host.Spec, payload []byte) host.Spec {
	for _, spec := range table() {
		if spec.Borrows == registered.Traits().Name && spec.Wrote(gjson.ParseBytes(payload)) {
			return spec
		}
	}
	return registered
}

// Titles lists the names by which people know some hosts, as "A, B and C".
func Titles(specs []host.Spec) string {
	var titles []string
	for _, spec := range specs {
		titles = append(titles, spec.Traits().Title)
	}
	return sentence(titles, " and ")
}

// Choices lists the values of --host, as "a, b or c".
func Choices() string { return sentence(Names(), " or ") }

func sentence(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + conjunction + words[last]
	}
	return strings.Join(words, "")
}

// Capped returns the hosts that have a block cap which can be lifted.
func Capped() []host.Spec {
	return slices.DeleteFunc(All(), func(spec host.Spec) bool { return spec.CapVariable == "" })
}
