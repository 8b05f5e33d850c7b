package criteria

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"ralph-loop/internal/printable"
)

const (
	probeComments = "review-comments"
	probeCI       = "review-ci"
	probeApproval = "review-approval"

	exitMet         = 0
	exitUnmet       = 1
	exitPending     = 8 // as gh has it
	exitUnavailable = 75
	exitUnknown     = 127

	maxCommentRunes = 300
)

// Probe asks gh about the pull request of the current folder's branch, prints the answer, and returns an exit status:
// 0 if the criterion is met, 1 if not, 8 while CI is pending, and 75 if GitHub gave no answer.
func Probe(name string, stdout io.Writer) int {
	var ask func() (int, string, error)
	switch name {
	case probeComments:
		ask = openComments
	case probeCI:
		ask = ciState
	case probeApproval:
		ask = approval
	default:
		_, _ = fmt.Fprintf(stdout, "There is no probe %q: use %s, %s or %s.\n", name, probeComments, probeCI, probeApproval)
		return exitUnknown
	}
	exit, answer, err := ask()
	if err != nil {
		exit, answer = exitUnavailable, err.Error()
	}
	_, _ = fmt.Fprintln(stdout, printable.Text(answer))
	return exit
}

func gh(args ...string) ([]byte, error) {
	cmd := exec.Command("gh", args...)
	// These would turn the output into what a terminal shows.
	cmd.Env = append(os.Environ(), "GH_FORCE_TTY=", "CLICOLOR_FORCE=0", "NO_COLOR=1", "GH_PROMPT_DISABLED=1")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("gh %s %s: %s", args[0], args[1], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return out, err
}

func ghJSON(into any, args ...string) error {
	out, err := gh(args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		err = fmt.Errorf("gh %s %s printed something other than the JSON asked for: %s", args[0], args[1], printable.Line(string(out), 200))
	}
	return err
}

// ciState goes by the rows, because gh exits 1 for an error as for a failure, and 0 for a cancelled check.
func ciState() (int, string, error) {
	out, err := gh("pr", "checks")
	rows := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		// The columns are name, state, elapsed time, link and description.
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) >= 2 {
			state := f[1]
			if state != "pass" && state != "pending" && state != "skipping" {
				state = "fail"
			}
			rows[state] = append(rows[state], strings.TrimSpace("- "+f[0]+" "+strings.Join(f[min(3, len(f)):], " ")))
		}
	}
	switch {
	case len(rows["fail"]) > 0:
		return exitUnmet, "CI failed:\n" + strings.Join(rows["fail"], "\n"), nil
	case len(rows["pending"]) > 0:
		return exitPending, "CI is pending:\n" + strings.Join(rows["pending"], "\n"), nil
	case err != nil:
		return 0, "", err
	case len(rows["pass"]) == 0:
		return 0, "", errors.New("no CI check has run on the pull request")
	case hasUnpushedCommits():
		return exitUnmet, "CI passed on an older commit. Push this branch's newer commits.", nil
	}
	return exitMet, "CI is green.", nil
}

func hasUnpushedCommits() bool {
	var pr struct{ HeadRefOid string }
	if ghJSON(&pr, "pr", "view", "--json", "headRefOid") != nil || pr.HeadRefOid == "" {
		return false
	}
	out, err := exec.Command("git", "rev-list", "-1", "--end-of-options", pr.HeadRefOid+"..HEAD").Output()
	return err == nil && len(out) > 0
}

type comment struct {
	Author      struct{ Login string }
	Body, State string
}

func (c comment) String() string {
	return cmp.Or(c.Author.Login, "ghost") + ": " + printable.Line(c.Body, maxCommentRunes)
}

func approval() (int, string, error) {
	var pr struct {
		ReviewDecision string
		Reviews        []comment
	}
	if err := ghJSON(&pr, "pr", "view", "--json", "reviewDecision,reviews"); err != nil {
		return 0, "", err
	}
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

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $endCursor) {
    nodes { id isResolved path line comments(first: 1) { nodes { author { login } body } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`

type thread struct {
	ID, Path   string
	Line       int
	IsResolved bool
	Comments   struct{ Nodes []comment }
}

type threadPage struct {
	Nodes    []thread
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

func reviewThreads() ([]thread, error) {
	var pr struct {
		Number int
		URL    string
	}
	if err := ghJSON(&pr, "pr", "view", "--json", "number,url"); err != nil {
		return nil, err
	}
	args := []string{"api", "graphql", "-f", "query=" + threadsQuery, "-F", "owner={owner}", "-F", "name={repo}", "-F", "number=" + strconv.Itoa(pr.Number)}
	if parts := strings.Split(pr.URL, "/"); len(parts) > 2 && parts[2] != "github.com" {
		args = append(args, "--hostname", parts[2])
	}
	var threads []thread
	for cursor, call := "", args; ; call = slices.Concat(args, []string{"-f", "endCursor=" + cursor}) {
		var answer struct {
			Data struct {
				Repository struct {
					PullRequest struct{ ReviewThreads *threadPage }
				}
			}
		}
		if err := ghJSON(&answer, call...); err != nil {
			return nil, err
		}
		page := answer.Data.Repository.PullRequest.ReviewThreads
		if page == nil || (page.PageInfo.HasNextPage && page.PageInfo.EndCursor == cursor) {
			return nil, errors.New("gh api graphql did not return the pull request's review threads")
		}
		if threads, cursor = append(threads, page.Nodes...), page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return threads, nil
		}
	}
}

func openComments() (int, string, error) {
	threads, err := reviewThreads()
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
	return found && (slices.Contains([]string{"nit", "nitpick", "optional", "praise", "non-blocking"}, label) || strings.HasSuffix(label, "(non-blocking)"))
}
