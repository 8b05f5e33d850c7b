package criteria

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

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

func unexpectedOutput(command, output string) error {
	return fmt.Errorf("gh %s printed something other than the JSON asked for: %s",
		command, text.OneLine(output, 200))
}

// pullRequest is what `gh pr view` says.
type pullRequest struct {
	Number         int
	URL, State     string
	ReviewDecision string
	Reviews        []comment
}

// viewPullRequest finds the current branch's pull request. gh finds a closed one too, which meets no criterion.
func viewPullRequest(moreFields ...string) (pullRequest, error) {
	var pr pullRequest
	out, err := gh("pr", "view", "--json", strings.Join(append(moreFields, "number", "url", "state"), ","))
	switch {
	case err != nil:
		return pr, err
	case json.Unmarshal(out, &pr) != nil || pr.Number == 0:
		return pr, unexpectedOutput("pr view", string(out))
	case pr.State == "CLOSED":
		return pr, text.Error(pr.URL+" was closed without being merged", "Ask the user whether to reopen it")
	}
	return pr, nil
}

// ghAnswer is GitHub's answer about a pull request.
type ghAnswer struct {
	gjson.Result
	// now is by GitHub's clock, which made the times in the answer. Ours may be off.
	now time.Time
}

// query asks GitHub's GraphQL API for fields of the pull request.
func (pr pullRequest) query(fields, cursor string) (ghAnswer, error) {
	query := `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ` + fields + ` } }
}`
	args := []string{"api", "graphql", "--include", "-f", "query=" + query,
		"-F", "owner={owner}", "-F", "name={repo}", "-F", "number=" + strconv.Itoa(pr.Number)}
	if parts := strings.Split(pr.URL, "/"); len(parts) > 2 {
		args = append(args, "--hostname", parts[2])
	}
	if cursor != "" {
		args = append(args, "-f", "endCursor="+cursor)
	}
	out, err := gh(args...)
	if err != nil {
		return ghAnswer{}, err
	}
	headers, body, _ := strings.Cut(string(out), "\r\n\r\n")
	if jsondoc.Check([]byte(body)) != nil {
		return ghAnswer{}, unexpectedOutput("api graphql", cmp.Or(body, headers))
	}
	answer := ghAnswer{gjson.Get(body, "data.repository.pullRequest"), time.Now()}
	for line := range strings.Lines(headers) {
		if now, err := time.Parse("Date: "+time.RFC1123, strings.TrimSpace(line)); err == nil {
			answer.now = now
		}
	}
	return answer, nil
}

// queryAll follows the list at path, which fields pages with $endCursor, to its end. The answer is the first page's.
func queryAll[Node any](pr pullRequest, fields, path string) (all []Node, first ghAnswer, err error) {
	for cursors := []string{""}; ; {
		answer, err := pr.query(fields, cursors[len(cursors)-1])
		if err != nil {
			return nil, first, err
		}
		if len(cursors) == 1 {
			first = answer
		}
		var page struct {
			Nodes    []Node
			PageInfo *struct {
				HasNextPage bool
				EndCursor   string
			}
		}
		err = json.Unmarshal([]byte(answer.Get(path).Raw), &page)
		next := page.PageInfo
		if err != nil || next == nil || next.HasNextPage && slices.Contains(cursors, next.EndCursor) {
			return nil, first, unexpectedOutput("api graphql", answer.Raw)
		}
		all = append(all, page.Nodes...)
		if !next.HasNextPage {
			return all, first, nil
		}
		cursors = append(cursors, next.EndCursor)
	}
}
