// Package ghtest imitates GitHub for tests: Main stands in for gh, and Facts.Answer is the API behind a real gh.
// Cases must come out the same with both.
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

// Main acts as gh does when its output is not a terminal, and exits. Register it with testscript.Main as "gh".
// It reads Facts from the file that $GH_STANDIN names.
func Main() { os.Exit(run(os.Args[1:])) }

func fail(exit int, message string) int {
	fmt.Fprintln(os.Stderr, message)
	return exit
}

func run(args []string) int {
	file := os.Getenv("GH_STANDIN")
	text, err := os.ReadFile(file)
	if err != nil {
		return fail(1, err.Error())
	}
	pr := Parse(string(text), ".")
	switch pr.Fault() {
	case "offline":
		return fail(1, "error connecting to api.github.com\n"+
			"check your internet connection or https://githubstatus.com")
	case "login":
		return fail(4, "To get started with GitHub CLI, please run:  gh auth login")
	case "no-pr":
		return fail(1, `no pull requests found for branch "feature"`)
	}
	switch command := strings.Join(args, " "); {
	case command == "pr checks 7":
		return checks(pr, file+".polls")
	case strings.HasPrefix(command, "pr view --json "):
		return view(pr, strings.Split(args[3], ","))
	case strings.HasPrefix(command, "api graphql --include "):
		_, cursor, _ := strings.Cut(command, " endCursor=")
		fmt.Print("HTTP/2.0 200 OK\nContent-Type: application/json\r\nDate: " + Date + "\r\n\r\n")
		return printJSON(pr.Answer(command, cursor))
	default:
		return fail(1, fmt.Sprintf("unknown command %q for \"gh\"", command))
	}
}

func checks(pr Facts, counter string) int {
	if len(pr.lines["check"]) == 0 {
		return fail(1, "no checks reported on the 'feature' branch")
	}
	polls, _ := os.ReadFile(counter)
	var states []string
	for i, check := range pr.lines["check"] {
		state := check[min(1+len(polls), len(check)-1)]
		states = append(states, state)
		fmt.Printf("%s\t%s\t0\t%s\t\n", check[0], strings.Replace(state, "cancel", "fail", 1), link(i))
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

func link(i int) string { return "https://example.com/runs/" + strconv.Itoa(i+1) }

func view(pr Facts, fields []string) int {
	known := pr.summary()
	known["reviews"] = pr.reviews()
	known["reviewDecision"] = cmp.Or(known["reviewDecision"], "")
	answer := object{}
	for _, name := range fields {
		answer[name] = known[name]
		if answer[name] == nil {
			return fail(1, fmt.Sprintf("Unknown JSON field: %q", name))
		}
	}
	return printJSON(answer)
}

func printJSON(value object) int {
	if err := json.NewEncoder(os.Stdout).Encode(value); err != nil {
		return fail(1, err.Error())
	}
	return 0
}
