// Package kilo is all that we know of Kilo CLI, a fork of OpenCode.
package kilo

import (
	"ralph-loop/internal/host"
	"ralph-loop/internal/host/opencode"
)

// Spec is Kilo CLI's row in the table of hosts.
func Spec() host.Spec {
	return (&opencode.Fork{
		Name: "kilo", Title: "Kilo CLI", Prefix: "KILO", Tried: "7.7.7",
		OtherFile: "opencode", OtherFolder: "kilocode",
		// Or `kilo run` would hand the turn to a running daemon, which has none of our settings and outlives a cancel.
		RunEnv: []string{"KILO_NO_DAEMON=1"},
	}).Spec()
}
