package plugin

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
)

func TestMarketplaceMatchesTheInstaller(t *testing.T) {
	if got := gjson.Get(read(t, "../.claude-plugin/plugin.json"), "version").Str; got != Version {
		t.Errorf("the marketplace serves version %s", got)
	}
	served := gjson.Get(read(t, "claude/hooks.json"), "hooks")
	for _, h := range installation("claude", "").Hooks {
		got := served.Get(h.Event + ".0")
		if got.Get("matcher").Str != h.Matcher || int(got.Get("hooks.0.timeout").Int()) != h.Timeout {
			t.Errorf("the marketplace's %s is %s", h.Event, got.Raw)
		}
	}
}

func TestCommandsNeverExpandWhatWasTyped(t *testing.T) {
	for _, h := range (place{Place: host.Place{Commands: commands()}}).targets(hosts.All()...) {
		for _, a := range h.Files {
			if !strings.Contains(a.Content, host.Mark) {
				t.Errorf("%s has no mark, so it could never be upgraded or removed", a.Path)
			}
			for _, placeholder := range []string{"$ARGUMENTS", "!`", "{{args}}", "!{", "@{", "__RALPH"} {
				if strings.Contains(a.Content, placeholder) && (!strings.HasSuffix(a.Path, ".js") || placeholder == "__RALPH") {
					t.Errorf("%s has %s", a.Path, placeholder)
				}
			}
		}
	}
}

func TestPlanPromptIsTheBodyAlone(t *testing.T) {
	if got := PlanPrompt(); !strings.HasPrefix(got, "Plan ") || !strings.Contains(got, "ralph-loop queue prd.json") {
		t.Errorf("got %s", got)
	}
}
