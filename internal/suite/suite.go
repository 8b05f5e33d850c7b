// Package suite asks whether the checks that a loop started with still pass. It finds a check's own files, which
// are what it is made of and not what it tests, and runs it aside with those that differ as they were.
package suite

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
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
	claim = claim.widened()
	defer func() {
		result.Files, result.Written = claim.allFromStart(result.Files), claim.allFromStart(result.Written)
	}()
	p := newClaimFiles(claim)
	b := &bench{claimFiles: p}
	defer b.close()
	var inquiries []*inquiry
	for _, c := range claim.Checks {
		r := p.follow(c.Command)
		q := &inquiry{bench: b, trial: trial{check: c, reach: r}, differences: r.differences()}
		result.Written = union(result.Written, q.written)
		repeated := slices.ContainsFunc(inquiries, func(other *inquiry) bool {
			return other.check.Command == c.Command && other.check.Item == c.Item && other.check.Role == c.Role
		})
		if len(q.all())+len(q.helpers) > 0 && !repeated {
			inquiries = append(inquiries, q)
		}
	}
	for _, q := range inquiries {
		var failed *loop.Check
		var files []string
		err := p.err
		if err == nil {
			failed, files, err = q.judge(ctx)
		}
		if failed != nil {
			result.Failed, result.Files, result.Obstacle = failed, files, ""
			break
		}
		if err != nil {
			result.Obstacle = cmp.Or(result.Obstacle, text.OneLine(err.Error(), 0))
			result.Files = union(result.Files, q.edited())
		}
	}
	return result
}

// edited lists the old tests that have lost a line, and the check's scripts that differ.
func (q *inquiry) edited() []string {
	if q.claimFiles.err != nil {
		return slices.Collect(maps.Keys(q.all()))
	}
	return slices.AppendSeq(slices.Collect(maps.Keys(q.tests.without(q.onlyGains))), maps.Keys(q.reach.edits))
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
			if !p.exempt(name) && (r.owns(name) || r.read[name] && isManifest(name)) {
				pinned[name] = check.HashFile(root, name)
			}
		}
	}
	return pinned
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
