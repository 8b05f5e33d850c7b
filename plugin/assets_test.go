package plugin

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestMarketplaceMatchesTheInstaller(t *testing.T) {
	if got := gjson.Get(read(t, "../.claude-plugin/plugin.json"), "version").Str; got != Version {
		t.Errorf("the marketplace serves version %s", got)
	}
	served := gjson.Get(read(t, "claude/hooks.json"), "hooks")
	for _, h := range claude(place{}).hooks {
		got := served.Get(h.event + ".0")
		if got.Get("matcher").Str != h.matcher || int(got.Get("hooks.0.timeout").Int()) != h.handler.Timeout {
			t.Errorf("the marketplace's %s is %s", h.event, got.Raw)
		}
	}
}

func TestCommandsNeverExpandWhatWasTyped(t *testing.T) {
	for _, h := range (place{}).hosts() {
		for _, a := range h.files {
			if !strings.Contains(a.content, mark) {
				t.Errorf("%s has no mark, so it could never be upgraded or removed", a.path)
			}
			for _, placeholder := range []string{"$ARGUMENTS", "!`", "{{args}}", "!{", "@{", "__RALPH"} {
				if strings.Contains(a.content, placeholder) && (h.name != "opencode" || placeholder == "__RALPH") {
					t.Errorf("%s has %s", a.path, placeholder)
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
