package criteria

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/text"
)

// headQuery asks for what `gh pr checks` does not show: the signs of checks that are still to come.
const headQuery = `createdAt updatedAt mergeable
headRef { target { oid } }
baseRef {
  refUpdateRule { requiredStatusCheckContexts }
  rules(first: 100) { nodes { parameters {
    ... on RequiredStatusChecksParameters { requiredStatusChecks { context } }
  } } }
}
recent: commits(last: 10) { nodes { commit { oid statusCheckRollup { contexts(first: 100) { nodes {
  ... on CheckRun { name }
  ... on StatusContext { name: context }
} } } } } }
head: commits(last: 1) { nodes { commit { oid message checkSuites(first: 100, after: $endCursor) {
  nodes {
    status conclusion createdAt url app { name } checkRuns(first: 1) { totalCount }
    workflowRun { event workflow { id name } }
  }
  pageInfo { hasNextPage endCursor }
} } } }`

// checkSuite holds the checks of one app, or of one run of a GitHub Actions workflow.
type checkSuite struct {
	Status, Conclusion, URL string
	CreatedAt               time.Time
	App                     struct{ Name string }
	CheckRuns               struct{ TotalCount int }
	WorkflowRun             workflowRun
}

type workflowRun struct {
	Event    string
	Workflow struct{ ID, Name string }
}

// headCommit is a pull request's latest commit.
type headCommit struct {
	commit, message string
	// branchTip is ahead of commit for a moment after a push.
	branchTip   string
	conflicting bool
	// suites are in order of age, the newest first.
	suites []checkSuite
	// required checks are those of the base branch, and earlier ones ran on the last commit before this that had any.
	required, earlier      []string
	sincePush, sinceChange time.Duration
}

func readHead(pr pullRequest) (headCommit, error) {
	const path = "head.nodes.0.commit."
	suites, answer, err := queryAll[checkSuite](pr, headQuery, path+"checkSuites")
	if err != nil {
		return headCommit{}, err
	}
	slices.SortStableFunc(suites, func(a, b checkSuite) int { return b.CreatedAt.Compare(a.CreatedAt) })
	head := headCommit{
		commit: answer.Get(path + "oid").Str, message: answer.Get(path + "message").Str,
		branchTip: answer.Get("headRef.target.oid").Str, conflicting: answer.Get("mergeable").Str == "CONFLICTING",
		suites: suites, sinceChange: answer.now.Sub(answer.Get("updatedAt").Time()),
		required: distinctNames(answer.Get("baseRef.refUpdateRule.requiredStatusCheckContexts"),
			answer.Get("baseRef.rules.nodes.#.parameters.requiredStatusChecks.#.context|@flatten")),
	}
	for _, commit := range answer.Get("recent.nodes.#.commit").Array() {
		names := distinctNames(commit.Get("statusCheckRollup.contexts.nodes.#.name"))
		if len(names) > 0 && commit.Get("oid").Str != head.commit {
			head.earlier = names
		}
	}
	// GitHub does not say when a commit was pushed. Its first suite is made then, or else it was by the last change.
	head.sincePush = head.sinceChange
	if len(suites) > 0 {
		sinceOpened := answer.now.Sub(answer.Get("createdAt").Time())
		head.sincePush = min(sinceOpened, answer.now.Sub(suites[len(suites)-1].CreatedAt))
		head.sinceChange = min(head.sinceChange, head.sincePush)
	}
	return head, nil
}

func distinctNames(lists ...gjson.Result) []string {
	var names []string
	for _, list := range lists {
		for _, name := range list.Array() {
			if name.Str != "" && !slices.Contains(names, name.Str) {
				names = append(names, name.Str)
			}
		}
	}
	return names
}

// workflowRows has a row for each workflow whose latest run is unfinished, or ended before it had any job.
func (h headCommit) workflowRows() checkRows {
	var rows checkRows
	seen := map[workflowRun]bool{{}: true}
	for _, suite := range h.suites {
		if seen[suite.WorkflowRun] {
			continue
		}
		seen[suite.WorkflowRun] = true
		row := checkRow{"workflow " + suite.WorkflowRun.Workflow.Name, stateFail, suite.URL}
		switch {
		case suite.Status != "COMPLETED":
			row.state = statePending
		case suite.CheckRuns.TotalCount > 0, isOneOf(suite.Conclusion, "SUCCESS", "SKIPPED", "NEUTRAL"):
			continue
		case suite.Conclusion == "ACTION_REQUIRED":
			row.state = stateHeld
		}
		rows = append(rows, row)
	}
	return rows
}

// silentApps names the apps that were asked to check the commit, and have not begun.
func (h headCommit) silentApps() []string {
	var names []string
	for _, suite := range h.suites {
		if suite.WorkflowRun == (workflowRun{}) && suite.Status != "COMPLETED" && suite.CheckRuns.TotalCount == 0 {
			names = append(names, suite.App.Name)
		}
	}
	return names
}

// obstacle says why GitHub started no workflow for the pull request, where a bot may pass all the same.
func (h headCommit) obstacle() string {
	if slices.ContainsFunc(h.suites, func(s checkSuite) bool { return s.WorkflowRun.Event == "pull_request" }) {
		return ""
	}
	if h.conflicting {
		return "The pull request has conflicts, which keep CI from starting. Resolve them, and push."
	}
	if marker := skipMarker().FindString(strings.ToLower(h.message)); marker != "" {
		return "The latest commit says " + strings.TrimSpace(marker) +
			", which keeps CI from starting. Push a commit without it."
	}
	return ""
}

// skipMarker is in brackets anywhere in a message, or is its last trailer.
var skipMarker = text.Pattern(`\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|\nskip-checks: ?true\s*$`)
