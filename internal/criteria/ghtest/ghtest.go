// Package ghtest is a stand-in for GitHub's gh, for tests. It prints what gh prints when its output is not a terminal.
//
// The pull request is described by the file that $GH_STANDIN names (gh.txt by default), one fact on each line:
//
//	check NAME STATE...          pass, fail, pending, skipping or cancel; each `gh pr checks` moves on to the next state
//	thread open|resolved PATH:LINE TEXT
//	review LOGIN STATE [TEXT]    APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED
//	decision STATE               APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
//	head COMMIT
//	error offline|login|no-pr
package ghtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// pageSize is small, so that a few threads already need a second page.
const pageSize = 2

type object = map[string]any

// facts holds the words of the file's lines, by their first word.
type facts map[string][][]string

func (f facts) word(kind string) string {
	if lines := f[kind]; len(lines) > 0 {
		return lines[len(lines)-1][0]
	}
	return ""
}

// Main acts as gh, and exits. Register it with testscript.Main under the name "gh".
func Main() { os.Exit(run(os.Args[1:])) }

func fail(exit int, message string) int {
	fmt.Fprintln(os.Stderr, message)
	return exit
}

func run(args []string) int {
	file := cmp.Or(os.Getenv("GH_STANDIN"), "gh.txt")
	text, err := os.ReadFile(file)
	if err != nil {
		return fail(1, err.Error())
	}
	pr := facts{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 {
			pr[words[0]] = append(pr[words[0]], words[1:])
		}
	}
	switch pr.word("error") {
	case "offline":
		return fail(1, "error connecting to api.github.com\ncheck your internet connection or https://githubstatus.com")
	case "login":
		return fail(4, "To get started with GitHub CLI, please run:  gh auth login")
	case "no-pr":
		return fail(1, `no pull requests found for branch "feature"`)
	}
	switch command := strings.Join(args, " "); {
	case command == "pr checks":
		return checks(pr, file+".polls")
	case strings.HasPrefix(command, "pr view --json "):
		return view(pr, strings.Split(args[3], ","))
	case strings.HasPrefix(command, "api graphql ") && strings.Contains(command, "reviewThreads"):
		_, cursor, _ := strings.Cut(command, " endCursor=")
		start, _ := strconv.Atoi(cursor)
		return threads(pr, start)
	default:
		return fail(1, fmt.Sprintf("unknown command %q for \"gh\"", command))
	}
}

func checks(pr facts, counter string) int {
	if len(pr["check"]) == 0 {
		return fail(1, "no checks reported on the 'feature' branch")
	}
	polls, _ := os.ReadFile(counter)
	var states []string
	for i, check := range pr["check"] {
		state := check[min(1+len(polls), len(check)-1)]
		states = append(states, state)
		fmt.Printf("%s\t%s\t%ds\thttps://example.com/runs/%d\t\n", check[0], strings.Replace(state, "cancel", "fail", 1), 12+len(polls), i+1)
		if len(check) > 2 {
			if err := os.WriteFile(counter, append(polls, '.'), 0o600); err != nil {
				return fail(1, err.Error())
			}
		}
	}
	switch {
	case slices.Contains(states, "fail"):
		return 1
	case slices.Contains(states, "pending"):
		return 8
	}
	return 0
}

func view(pr facts, fields []string) int {
	reviews := []object{}
	for _, review := range pr["review"] {
		reviews = append(reviews, object{"author": object{"login": review[0]}, "state": review[1], "body": strings.Join(review[2:], " ")})
	}
	known := object{"number": 7, "url": "https://github.com/OWNER/REPO/pull/7", "headRefOid": pr.word("head"), "reviewDecision": pr.word("decision"), "reviews": reviews}
	answer := object{}
	for _, name := range fields {
		if answer[name] = known[name]; answer[name] == nil {
			return fail(1, fmt.Sprintf("Unknown JSON field: %q", name))
		}
	}
	return printJSON(answer)
}

func threads(pr facts, start int) int {
	all, nodes := pr["thread"], []object{}
	end := min(start+pageSize, len(all))
	for i := start; i < end; i++ {
		path, line, _ := strings.Cut(all[i][1], ":")
		comment := object{"author": object{"login": "reviewer"}, "body": strings.Join(all[i][2:], " ")}
		nodes = append(nodes, object{
			"id": fmt.Sprintf("PRRT_%d", i+1), "isResolved": all[i][0] == "resolved", "path": path,
			"line": json.RawMessage(cmp.Or(line, "null")), "comments": object{"nodes": []object{comment}},
		})
	}
	page := object{"nodes": nodes, "pageInfo": object{"hasNextPage": end < len(all), "endCursor": strconv.Itoa(end)}}
	return printJSON(object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": page}}}})
}

func printJSON(value object) int {
	if err := json.NewEncoder(os.Stdout).Encode(value); err != nil {
		return fail(1, err.Error())
	}
	return 0
}
