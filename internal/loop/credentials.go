package loop

import (
	"slices"
	"strings"

	"ralph-loop/internal/text"
)

// Credential is a file of the agent's with a secret in it. It stays out of our commits until the user allows it.
type Credential struct {
	Path string `json:"path"`
	// Kept is where the file is, if it was written in a worker's copy of the project.
	// Base is the commit that the worker began at.
	Kept    string `json:"kept,omitempty"`
	Base    string `json:"base,omitempty"`
	Allowed bool   `json:"allowed,omitempty"`
}

// Credentials are those that a loop has met.
type Credentials []Credential

// Allows reports whether a file may be committed, whatever it holds.
func (all Credentials) Allows(path string) bool {
	return slices.ContainsFunc(all, func(c Credential) bool { return c.Path == path && c.Allowed })
}

// InFiles lists those that are in the project's own files.
func (all Credentials) InFiles() (paths []string) {
	for _, c := range all {
		if c.Kept == "" {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// Waiting returns those that are not allowed.
func (all Credentials) Waiting() Credentials {
	return slices.DeleteFunc(slices.Clone(all), func(c Credential) bool { return c.Allowed })
}

// With adds some, in place of any with the same paths.
func (all Credentials) With(more ...Credential) Credentials {
	all = slices.DeleteFunc(slices.Clone(all), func(c Credential) bool {
		return slices.ContainsFunc(more, func(m Credential) bool { return m.Path == c.Path })
	})
	return append(all, more...)
}

// afterCommit forgets those in the files that a commit has taken after all, or that are gone.
func (all Credentials) afterCommit(withheld []string) Credentials {
	all = slices.DeleteFunc(slices.Clone(all), func(c Credential) bool { return c.Kept == "" && !c.Allowed })
	for _, path := range withheld {
		all = all.With(Credential{Path: path})
	}
	return all
}

// notices name each one that waits.
func (all Credentials) notices() (notices Notices) {
	for _, c := range all.Waiting() {
		n := Notice{Kind: SecretWithheld, Files: []string{c.Path}}
		if c.Kept != "" {
			n.Kind, n.Detail = SecretKept, c.Kept
		}
		notices = append(notices, n)
	}
	return notices
}

// shellWord quotes a file's name, which the agent chose, for a line that the user may paste.
func shellWord(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return text.ShellWord(name)
}
