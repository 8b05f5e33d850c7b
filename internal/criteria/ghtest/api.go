package ghtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const (
	// Host is the one name that gh reaches without TLS.
	Host = "github.localhost"
	// Date is the time on GitHub's clock, far from the machine's.
	Date = "Sat, 01 Jun 2024 12:00:00 GMT"
	// pageSize is small, so that a short list already needs a second page.
	pageSize = 2
)

type object = map[string]any

// Facts describe a pull request, one on each line. An AGE is like 90s, and is an hour unless given.
//
//	state OPEN|CLOSED|MERGED
//	opened AGE, changed AGE
//	head REVISION                the pull request's latest commit, by default the clone's HEAD
//	tip REVISION                 its branch's, by default the same
//	message TEXT                 that commit's, with \n for a line break
//	mergeable CONFLICTING
//	check NAME STATE...          pass, fail, pending, skipping or cancel; Main moves on a state at each `gh pr checks`
//	workflow NAME EVENT STATE JOBS [AGE]    a status such as QUEUED, or a conclusion such as SUCCESS
//	app NAME [AGE]               a queued suite with no checks
//	protection NAME, ruleset NAME           a required check
//	earlier NAME                 a check of the commit before
//	thread open|resolved PATH:LINE TEXT
//	review LOGIN STATE [TEXT]    APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED
//	decision STATE               APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
//	error offline|login|no-pr
type Facts struct {
	// lines holds the words of each line, by its first word.
	lines map[string][][]string
	clone string
}

// Parse reads facts, whose revisions are those of the clone in a folder.
func Parse(text, clone string) Facts {
	f := Facts{map[string][][]string{}, clone}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 1 {
			f.lines[words[0]] = append(f.lines[words[0]], words[1:])
		}
	}
	return f
}

// Fault returns the word after "error", if any.
func (f Facts) Fault() string { return f.value("error") }

func (f Facts) value(kind string) string {
	if lines := f.lines[kind]; len(lines) > 0 {
		return strings.Join(lines[len(lines)-1], " ")
	}
	return ""
}

// each makes a value from each line of a kind.
func (f Facts) each(kind string, value func(i int, words []string) any) []any {
	values := []any{}
	for i, words := range f.lines[kind] {
		values = append(values, value(i, words))
	}
	return values
}

func (f Facts) commit(revision string) string {
	out, _ := exec.Command("git", "-C", f.clone, "rev-parse", cmp.Or(revision, "HEAD")).Output()
	return strings.TrimSpace(string(out))
}

func ago(age ...string) string {
	now, _ := time.Parse(time.RFC1123, Date)
	duration, _ := time.ParseDuration(cmp.Or(strings.Join(age, ""), "1h"))
	return now.Add(-duration).UTC().Format(time.RFC3339)
}

func nodes(all ...any) object { return object{"nodes": append([]any{}, all...)} }

func page(all []any, cursor string) object {
	start, _ := strconv.Atoi(cursor)
	end := min(start+pageSize, len(all))
	info := object{"hasNextPage": end < len(all), "endCursor": strconv.Itoa(end)}
	return object{"nodes": all[start:end], "pageInfo": info}
}

// Answer returns GitHub's answer to a GraphQL query, be it one of ours or one of gh's own.
func (f Facts) Answer(query, cursor string) map[string]any {
	asks := func(word string) bool { return strings.Contains(query, word) }
	var data object
	switch pr := f.summary(); {
	case asks("__type("):
		data = object{}
	case asks("reviewThreads("):
		data = object{"repository": object{"pullRequest": object{"reviewThreads": page(f.threads(), cursor)}}}
	case asks("checkSuites("):
		data = object{"repository": object{"pullRequest": f.head(cursor)}}
	case asks("node(id:"):
		data = object{"node": f.withChecks(object{}, cursor)}
	case asks("pullRequest(number:"):
		data = object{"repository": object{"pullRequest": f.withChecks(pr, cursor)}}
	case f.Fault() == "no-pr":
		data = object{"repository": object{"pullRequests": nodes()}}
	default:
		pr["reviews"] = nodes(f.reviews()...)
		data = object{"repository": object{"pullRequests": nodes(pr)}}
	}
	return object{"data": data}
}

func (f Facts) summary() object {
	pr := object{
		"id": "PR_7", "number": 7, "url": "http://" + Host + "/owner/repo/pull/7", "headRefName": "feature",
		"state": cmp.Or(f.value("state"), "OPEN"), "headRefOid": f.commit(f.value("head")), "reviewDecision": nil,
	}
	if decision := f.value("decision"); decision != "" {
		pr["reviewDecision"] = decision
	}
	return pr
}

func (f Facts) reviews() []any {
	return f.each("review", func(_ int, w []string) any {
		return object{"author": object{"login": w[0]}, "state": w[1], "body": strings.Join(w[2:], " ")}
	})
}

func (f Facts) threads() []any {
	return f.each("thread", func(i int, w []string) any {
		path, line, _ := strings.Cut(w[1], ":")
		return object{
			"id": fmt.Sprintf("PRRT_%d", i+1), "isResolved": w[0] == "resolved",
			"path": path, "line": json.RawMessage(cmp.Or(line, "null")),
			"comments": nodes(object{"author": object{"login": "reviewer"}, "body": strings.Join(w[2:], " ")}),
		}
	})
}

// progress turns a state into a status and a conclusion.
func progress(state string) object {
	if state == "QUEUED" || state == "IN_PROGRESS" {
		return object{"status": state, "conclusion": nil}
	}
	return object{"status": "COMPLETED", "conclusion": state}
}

func (f Facts) withChecks(pr object, cursor string) object {
	states := map[string]string{
		"pass": "SUCCESS", "fail": "FAILURE", "pending": "IN_PROGRESS", "skipping": "SKIPPED", "cancel": "CANCELLED",
	}
	all := f.each("check", func(i int, w []string) any {
		check := progress(states[w[1]])
		check["__typename"], check["name"], check["detailsUrl"] = "CheckRun", w[0], link(i)
		return check
	})
	commit := object{"statusCheckRollup": nil}
	if len(all) > 0 {
		commit["statusCheckRollup"] = object{"contexts": page(all, cursor)}
	}
	pr["statusCheckRollup"] = nodes(object{"commit": commit})
	return pr
}

func (f Facts) suites() []any {
	suite := func(app, state, jobs string, age []string, run any) any {
		s := progress(state)
		s["app"], s["workflowRun"], s["createdAt"] = object{"name": app}, run, ago(age...)
		s["checkRuns"], s["url"] = object{"totalCount": json.RawMessage(jobs)}, "https://example.com/suite"
		return s
	}
	apps := f.each("app", func(_ int, w []string) any { return suite(w[0], "QUEUED", "0", w[1:], nil) })
	return append(apps, f.each("workflow", func(_ int, w []string) any {
		run := object{"event": w[1], "workflow": object{"id": "W_" + w[0], "name": w[0]}}
		return suite("GitHub Actions", w[2], w[3], w[4:], run)
	})...)
}

func (f Facts) head(cursor string) object {
	head := f.commit(f.value("head"))
	recent := func(commit, kind string) any {
		var rollup any
		if names := f.each(kind, func(_ int, w []string) any { return object{"name": w[0]} }); len(names) > 0 {
			rollup = object{"contexts": nodes(names...)}
		}
		return object{"commit": object{"oid": commit, "statusCheckRollup": rollup}}
	}
	var protection any
	if names := f.each("protection", func(_ int, w []string) any { return w[0] }); len(names) > 0 {
		protection = object{"requiredStatusCheckContexts": names}
	}
	rules := f.each("ruleset", func(_ int, w []string) any {
		return object{"parameters": object{"requiredStatusChecks": []object{{"context": w[0]}}}}
	})
	rules = append(rules, object{"parameters": nil}, object{"parameters": object{}})
	return object{
		"createdAt": ago(f.value("opened")), "updatedAt": ago(f.value("changed")),
		"mergeable": cmp.Or(f.value("mergeable"), "MERGEABLE"),
		"headRef":   object{"target": object{"oid": f.commit(cmp.Or(f.value("tip"), head))}},
		"baseRef":   object{"refUpdateRule": protection, "rules": nodes(rules...)},
		"recent":    nodes(recent("1", "earlier"), recent("2", "none"), recent(head, "check")),
		"head": nodes(object{"commit": object{
			"oid": head, "message": strings.ReplaceAll(f.value("message"), `\n`, "\n"),
			"checkSuites": page(f.suites(), cursor),
		}}),
	}
}
