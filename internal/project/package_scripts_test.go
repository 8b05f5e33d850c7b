package project

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/shell"
)

func TestScriptCalls(t *testing.T) {
	for line, want := range map[string]string{
		"npm t":                               "test",
		"npm run --silent lint test":          "lint",
		"node --run test":                     "test",
		"node test":                           "",
		"yarn --cwd web test":                 "test in [web]",
		"pnpm -w test":                        "test at the root",
		"npm -w web test":                     "test in members",
		"pnpm -r --filter=!web run lint":      "lint in members",
		"yarn workspaces foreach -A run test": "test in members",
		"turbo run lint test":                 "lint test in members",
		"run-s -r test:* 'lint -- --fix'":     "lint test:a",
		"run-p 'test:**'":                     "test test:a test:a:b",
		"concurrently npm:test:* 'lint src'":  "test:a test:a:b",
	} {
		call, _ := ScriptCallOf(shell.Words(line))
		isLeft := func(script string) bool { return !call.Runs(script) }
		got := strings.Join(slices.DeleteFunc([]string{"lint", "test", "test:a", "test:a:b"}, isLeft), " ")
		switch {
		case call.InMembers:
			got += " in members"
		case call.AtRoot:
			got += " at the root"
		case call.Folders != nil:
			got += fmt.Sprint(" in ", call.Folders)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
