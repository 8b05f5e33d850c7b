package criteria

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/text"
)

const maxCommentRunes = 300

type comment struct {
	Author      struct{ Login string }
	Body, State string
}

func (c comment) String() string {
	return cmp.Or(c.Author.Login, "ghost") + ": " + text.OneLine(c.Body, maxCommentRunes)
}

func approval(pr pullRequest) (int, string, error) {
	latest := map[string]comment{}
	for _, review := range pr.Reviews {
		if review.State != "COMMENTED" && review.State != "PENDING" {
			latest[review.Author.Login] = review
		}
	}
	approved, objections := false, ""
	for _, login := range slices.Sorted(maps.Keys(latest)) {
		approved = approved || latest[login].State == "APPROVED"
		if latest[login].State == "CHANGES_REQUESTED" {
			objections += "\n- " + latest[login].String()
		}
	}
	// The decision is empty where the repository requires no review.
	switch {
	case pr.ReviewDecision == "APPROVED", pr.ReviewDecision == "" && approved && objections == "":
		return exitMet, "The pull request is approved.", nil
	case pr.ReviewDecision == "CHANGES_REQUESTED", objections != "":
		return exitUnmet, "Not approved: changes are requested." + objections, nil
	}
	return exitUnmet, "Not approved: the pull request waits for a review.", nil
}

const threadsQuery = `reviewThreads(first: 100, after: $endCursor) {
  nodes { id isResolved path line comments(first: 1) { nodes { author { login } body } } }
  pageInfo { hasNextPage endCursor }
}`

type thread struct {
	ID, Path   string
	Line       int
	IsResolved bool
	Comments   struct{ Nodes []comment }
}

func openComments(pr pullRequest) (int, string, error) {
	threads, _, err := queryAll[thread](pr, threadsQuery, "reviewThreads")
	var open []string
	for _, t := range threads {
		var first comment
		if len(t.Comments.Nodes) > 0 {
			first = t.Comments.Nodes[0]
		}
		if t.IsResolved || isOptional(first.Body) {
			continue
		}
		if t.Line > 0 {
			t.Path += ":" + strconv.Itoa(t.Line)
		}
		open = append(open, fmt.Sprintf("- %s (thread %s) %s", t.Path, t.ID, first))
	}
	if len(open) > 0 {
		return exitUnmet, fmt.Sprintf("Blocking comments still open: %d\n%s", len(open), strings.Join(open, "\n")), nil
	}
	return exitMet, "No blocking comment is open.", err
}

// isOptional reports a comment whose label, the part before its colon, says that it does not block.
func isOptional(body string) bool {
	label, _, found := strings.Cut(strings.ToLower(body), ":")
	label = plain(label)
	optional := []string{"nit", "nitpick", "optional", "praise", "non-blocking"}
	return found && (slices.Contains(optional, label) || strings.HasSuffix(label, "(non-blocking)"))
}
