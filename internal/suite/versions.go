package suite

import (
	"context"
	"errors"
	"path"

	"ralph-loop/internal/fork"
	"ralph-loop/internal/loop"
)

// FailsWith runs a claim's checks aside, with some files replaced. It returns the first that fails, or nil, and the
// place in others of the first replacement with which that one holds. If it holds with none, the copy is at fault.
func FailsWith(ctx context.Context, claim Claim, files map[string]fork.File, others ...map[string]fork.File) (
	failed *loop.Check, mendedBy int, err error,
) {
	for name := range files {
		claim.Changes = append(claim.Changes, loop.Change{Path: name})
	}
	claim = claim.widened()
	inClaim := func(files map[string]fork.File) version {
		named := version{}
		for name, file := range files {
			named[path.Join(claim.start, name)] = file
		}
		return named
	}
	claim.Changes = nil
	b := bench{claimFiles: newClaimFiles(claim)}
	defer b.close()
	for _, c := range claim.Checks {
		t := trial{check: c, reach: b.follow(c.Command)}
		if err := b.admit(ctx, t); err != nil {
			return nil, 0, err
		}
		result, holds := b.run(ctx, t, inClaim(files))
		if holds {
			continue
		}
		for i, other := range others {
			if _, holds := b.run(ctx, t, inClaim(other)); holds {
				return &result, i, nil
			}
		}
		if b.err == nil {
			b.err = errors.New("`" + t.check.Command + "` does not pass in a copy of the project")
		}
		return nil, 0, b.err
	}
	return nil, 0, nil
}
