// Package review asks a second agent whether a claim is true, and reads its verdict.
package review

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/secret"
	"ralph-loop/internal/text"
)

// MostDiff is the size in bytes of the largest diff that goes into the prompt: about 25,000 tokens.
const MostDiff = 96 << 10

// leastWait lets a host try a request once more, or say that it will not.
const leastWait = 3 * time.Second

// Material is all that a reviewer is given.
type Material struct {
	Task string
	// Messages are what the user has added to the task.
	Messages []loop.UserMessage
	// Item is the part of the task that is claimed, in a queue.
	Item     *loop.Item
	Criteria []loop.Criterion
	Checks   []loop.Check
	// DiffFile is set instead of a Diff that is too large. It is in the project, and may be named from there.
	Diff, DiffFile string
	// ChangedChecks are the checks' own files whose originals fail, and Reason is the worker's for that.
	ChangedChecks []string
	Reason        string
	// Earlier are the findings of the review before.
	Earlier []loop.Finding
	// Shell is the loop's, for a reviewer that is a command line.
	Shell string
	// Worker is the way that the work went in the reviewer's host, if it was done there.
	Worker host.Route
}

// Run reviews the project at root. The reviewer may work for timeout, and its host may spend maxWait more on
// retries. The failure is set when it did not get as far as a reply, unless that is because ctx ended.
func Run(
	ctx context.Context, reviewer loop.Reviewer, root string, m Material, timeout, maxWait time.Duration,
) (loop.Review, *host.Failure) {
	m.DiffFile = fromRoot(root, m.DiffFile)
	c := host.Confinement{Guard: host.Guard{Root: root}, Worker: m.Worker, Schema: schema, Handout: m.DiffFile}
	request := host.Request{Shell: m.Shell, Timeout: timeout, MaxWait: max(maxWait, leastWait)}
	if m.Item != nil {
		request.Item = m.Item.ID
	}
	// maxWait bounds each wait, and a host may wait many times.
	bounded := ctx
	if timeout > 0 {
		var stop context.CancelFunc
		bounded, stop = proc.WithTimeout(ctx, timeout+maxWait)
		defer stop()
	}
	result := ask(bounded, reviewer, &c, request, m)

	var review loop.Review
	failure := result.Failure
	switch {
	case ctx.Err() != nil:
		review, failure = unavailable("the review was cut short"), nil
	case bounded.Err() != nil, failure != nil && failure.Kind == host.Overtime:
		failure = host.NewFailure(host.Overtime, "still running after "+loop.ShortDuration(timeout))
		review = unavailable("the reviewer was " + failure.Detail)
	case failure != nil:
		review = unavailable("the reviewer met " + failure.String())
		review.Lasting = reviewer.Command == "" && failure.Kind != host.Crash && !failure.Temporary()
	default:
		review = read(result.Message, root, c.Project, m)
	}
	review.Used = result.Usage
	return review, failure
}

// ask starts the reviewer once.
func ask(ctx context.Context, reviewer loop.Reviewer, c *host.Confinement, r host.Request, m Material) host.Result {
	a, err := agent.OpenReviewer(ctx, reviewer, c)
	defer func() { _ = a.Close() }() // anything left is in the temporary folder, and the verdict stands
	if err != nil {
		return host.Result{Failure: host.NewFailure(host.NoStart, strings.ReplaceAll(err.Error(), "\n", ". "))}
	}
	r.Prompt, r.Dir = prompt(c.Project, m), c.Dir
	result := a.Run(ctx, r)
	if result.Failure == nil {
		result.Failure = blindness(result, c)
	} else if result.Failure.Kind == host.Login && c.LoginHint != "" {
		result.Failure.Detail += ". " + c.LoginHint
	}
	return result
}

// blindness is the failure of a reviewer that was refused a file of the project, and could read no other.
func blindness(result host.Result, c *host.Confinement) *host.Failure {
	for _, unread := range result.Unread {
		path := disk.Resolve(c.Dir, unread.Path)
		_, inProject := disk.Below(c.Project, path)
		if result.Reads == 0 && inProject && disk.Exists(path) && !secret.IsEnvFile(filepath.Base(path)) {
			return host.NewFailure(host.Blind, unread.Cause)
		}
	}
	return nil
}

func unavailable(cause string) loop.Review {
	return loop.Review{Result: loop.Unavailable, Cause: text.OneLine(cause, 600)}
}

// fromRoot shortens an absolute path that is under root.
func fromRoot(root, path string) string {
	if relative, inside := disk.Below(root, path); inside && filepath.IsAbs(path) {
		return filepath.ToSlash(relative)
	}
	return path
}
