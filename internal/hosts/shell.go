package hosts

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ralph-loop/internal/host"
)

// Our plugin sets these in the shell of a host that does not name its session.
const pluginHost, pluginSession = "RALPH_LOOP_HOST", "RALPH_LOOP_SESSION"

// InShell reports whether this process runs in an agent's shell, and whose that is. When one host was
// started by another, one that can name its session comes first.
func InShell() (name, session string, found bool) {
	if session := os.Getenv(pluginSession); session != "" {
		return os.Getenv(pluginHost), session, true
	}
	for _, spec := range table() {
		switch {
		case os.Getenv(spec.Variables.Marker) == "":
		case spec.Variables.Session != "":
			return spec.Traits().Name, os.Getenv(spec.Variables.Session), true
		default:
			name = spec.Traits().Name
		}
	}
	return name, "", name != ""
}

// Project returns the folder that the host which called us was started in, if it says.
func Project() (dir string) {
	for _, spec := range table() {
		dir = cmp.Or(dir, os.Getenv(spec.Variables.Project))
	}
	return dir
}

// RunVariables lists host.RunVariable under each name that it needs to reach every host's hooks.
func RunVariables() []string {
	names := []string{host.RunVariable}
	for _, spec := range table() {
		if prefix := spec.Variables.KeptPrefix; prefix != "" {
			names = append(names, prefix+host.RunVariable)
		}
	}
	return names
}

// ChildEnvironment is ours, without the variables by which a host that called us names its own session.
func ChildEnvironment() []string {
	patterns := []string{pluginHost, pluginSession}
	for _, spec := range table() {
		v := spec.Variables
		patterns = slices.Concat(patterns, []string{v.Marker, v.Session, v.Project}, v.Others)
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			// On Windows, the entries that hold each drive's folder have no name.
			return matches && name != ""
		})
	})
}
