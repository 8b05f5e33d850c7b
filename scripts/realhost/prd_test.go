//go:build realhost

package realhost

import (
	"fmt"
	"slices"
	"testing"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
)

const completeTag = "<promise>COMPLETE</promise>"

// plan is a prd.json in which each letter is a story: x for one that is marked done, - for one that is not.
func plan(marks string) string {
	var stories []object
	for i, mark := range marks {
		stories = append(stories, object{
			"id": fmt.Sprintf("US-00%d", i+1), "title": fmt.Sprintf("Build part %d", i+1), "priority": i + 1, "passes": mark == 'x',
			"acceptanceCriteria": []string{fmt.Sprintf("Part %d is in place", i+1)}, "notes": "",
		})
	}
	return encode(object{"project": "flux", "userStories": stories})
}

// storyPass is a pass that runs a command, writes the plan and commits.
func storyPass(command, marks, reply string) []step {
	return []step{
		{Shell: command + " && echo '" + plan(marks) + "' > prd.json && git add -A && git commit -qm 'feat: turn {n}'"},
		{Text: "Turn {n} is over.\n\n" + reply},
	}
}

func seedPlan(r *rig) {
	r.write("prd.json", plan("---"))
	r.write("check.sh", "#!/bin/sh\n! grep -l broken part*.txt 2>/dev/null\n")
	r.run("git", "add", "-A")
	r.run("git", "commit", "-qm", "Plan")
}

func wantAllStories(r *rig, view report.View) {
	r.t.Helper()
	if q := view.Queue; q == nil || q.Total != 4 || q.Done != 4 || q.Percent != 100 || !r.exists("progress.txt") {
		r.t.Errorf("status: %s", encode(view))
	}
}

func TestPRDFromTheCommand(t *testing.T) {
	t.Parallel()
	inEachHost(t, func(r *rig, host driver) {
		seedPlan(r)
		r.model.script(slices.Concat(
			storyPass("echo good > part1.txt", "x--", completeTag),
			storyPass("echo broken > part2.txt", "xx-", ""),
			storyPass("echo good > part2.txt", "xx--", "I found a fourth story."),
			storyPass("echo good > part3.txt", "xxx-", completeTag),
			storyPass("echo good > part4.txt", "xxxx", completeTag))...)
		host.open(r).say("/ralph-loop --prd --verify ./check.sh")
		r.wantTurns(10)
		r.wantPass(1, 1, "US-001", "Part 1 is in place", "progress.txt", completeTag)
		r.wantPass(3, 2, "Part 2 is in place", "refused", "US-003")
		r.wantPass(5, 3, "Part 2 is in place", "reopened", "./check.sh", "part2.txt")
		r.wantPass(7, 4, "Part 3 is in place")
		r.wantPass(9, 5, "Part 4 is in place", "refused")
		view := r.wantStatus(loop.Complete, 5)
		wantAllStories(r, view)
		if view.Verdict != loop.ChecksPass {
			r.t.Errorf("the checks were green all along: %s", encode(view))
		}
	}, "claude", "opencode")
}

func TestPRDFromHandWrittenState(t *testing.T) {
	t.Parallel()
	inEachHost(t, func(r *rig, host driver) {
		const prompt = "Work through prd.json, one story at a time."
		seedPlan(r)
		r.model.script(slices.Concat(
			[]step{writesState(prompt, "COMPLETE", 20), working()},
			storyPass("echo good > part1.txt", "x--", completeTag),
			storyPass("echo good > part2.txt", "xx--", "I found a fourth story."),
			storyPass("echo good > part3.txt", "xxx-", ""),
			storyPass("echo good > part4.txt", "xxxx", ""),
			[]step{{Text: completeTag}})...)
		host.open(r).say("Set up a loop for the plan.")
		r.wantTurns(11)
		r.wantPass(3, 2, prompt, "Part 1 is in place")
		r.wantPass(5, 3, prompt, "Part 2 is in place", "refused")
		r.wantPass(9, 5, prompt, "Part 4 is in place")
		r.wantPass(11, 6, prompt, completeTag)
		wantAllStories(r, r.wantStatus(loop.Complete, 6))
	}, "claude", "opencode")
}
