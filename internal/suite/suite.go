// Package suite asks whether the checks that a loop started with still pass. It finds a check's own files, which
// are what it is made of and not what it tests, and runs it aside with those that differ as they were.
package suite

import (
	"context"
	"io/fs"
	"slices"

	"ralph-loop/internal/check"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// Claim is work that the checks have accepted.
type Claim struct {
	// Root is the project. Folder is a private one outside it, which lasts between claims; fork.RemoveCopy clears it.
	Root, Folder string
	// Prefix leads from the top of the work tree to Root. start is set instead once Root is that top.
	Prefix, start string
	Checks        []loop.Check
	// Changes has every file that differs from the base: the start, or the last accepted item.
	Changes []loop.Change
	// Old gives a file as it is in the base.
	Old func(path string) (content []byte, mode fs.FileMode, err error)
	// MayEdit has globs for the files that are exempt, with the rules of --protect.
	MayEdit []string
	// Run runs a check in dir, with env on top of its usual environment.
	Run func(ctx context.Context, dir string, env []string, c loop.Check) loop.Check
	// Holds reports whether a result still bears the claim.
	Holds func(loop.Check) bool
}

// Recheck runs the claim's checks again with their own files as they were. If none differs, it runs and copies nothing.
func Recheck(ctx context.Context, claim Claim) (result loop.Recheck) {
	if len(claim.Changes) == 0 || slices.Contains(claim.MayEdit, "**") {
		return result
	}
	if claim.reachesAround() {
		claim = claim.fromTop()
	}
	defer func() {
		result.Files, result.Written = claim.allFromStart(result.Files), claim.allFromStart(result.Written)
	}()
	p := newClaimFiles(claim)
	var trials []trial
	installs := false
	for _, c := range claim.Checks {
		t := trial{check: c, reach: p.follow(c.Command)}
		var written []string
		t.differences, written = p.differences(t.reach)
		result.Written = union(result.Written, written)
		t.rebuilds = slices.ContainsFunc(paths(t.differences), t.reach.isMakefile)
		repeated := slices.ContainsFunc(trials, func(other trial) bool {
			return other.check.Command == c.Command && other.check.Item == c.Item && other.check.Role == c.Role
		})
		if len(t.differences) > 0 && !repeated {
			trials, installs = append(trials, t), installs || t.reach.installs
			result.Files = union(result.Files, paths(t.differences))
		}
	}
	if p.err != nil {
		result.Obstacle = text.OneLine(p.err.Error(), 0)
		return result
	}
	b := bench{claimFiles: p, installs: installs}
	defer b.close()
	for _, t := range trials {
		failed, files, err := b.judge(ctx, t)
		if failed != nil {
			result.Failed, result.Files, result.Obstacle = failed, files, ""
			break
		}
		if err != nil && result.Obstacle == "" {
			result.Obstacle = text.OneLine(err.Error(), 0)
		}
	}
	return result
}

// Pin hashes the commands' own files, for a project without git, in which no old version is kept.
// Sources with inline tests are left out, since they are also the work.
func Pin(root string, commands, mayEdit []string) map[string]string {
	if len(commands) == 0 || slices.Contains(mayEdit, "**") {
		return nil
	}
	p := newClaimFiles(Claim{Root: root, MayEdit: mayEdit})
	pinned := map[string]string{}
	for _, command := range commands {
		r := p.follow(command)
		for name := range p.present {
			if !p.exempt(name) && r.owns(name) {
				pinned[name] = check.HashFile(root, name)
			}
		}
	}
	return pinned
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
