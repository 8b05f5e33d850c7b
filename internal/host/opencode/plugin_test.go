package opencode

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestThePluginIsOneFileThatStandsAlone(t *testing.T) {
	plugin := loopPlugin()
	exports := regexp.MustCompile(`(?m)^export [\w ]*`).FindAllString(plugin, -1)
	if !slices.Equal(exports, []string{"export async function RalphLoop"}) {
		t.Errorf("OpenCode would call each of %q", exports)
	}
	if strings.Contains(plugin, `"./`) {
		t.Error("it imports a file that is not installed")
	}
	declared := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^(?:const|class|(?:async )?function|import \* as) (\w+)`).FindAllStringSubmatch(plugin, -1) {
		if declared[match[1]] {
			t.Errorf("two modules declare %s", match[1])
		}
		declared[match[1]] = true
	}
	if !declared["Bridge"] {
		t.Error("the other modules are missing")
	}
}
