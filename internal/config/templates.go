package config

import (
	_ "embed" // for the plan
	"strconv"
	"strings"

	"ralph-loop/internal/host"
)

//go:embed plan_template.yaml
var planTemplate string

// PlanTemplate returns a commented plan to start from. It loads, and fails no condition, in any folder.
func PlanTemplate() string { return planTemplate }

// SettingsTemplate is a project's first file. What it says of the hosts' permissions is commented out.
func SettingsTemplate(checks []string, installed []host.Spec) string {
	file := "# Settings for ralph-loop. Keys are the flags' names, and a flag beats them.\n" +
		"# After an edit, approve this file again with `ralph-loop allow`.\n\n" +
		"# A loop is done only when these pass.\n"
	if len(checks) == 0 {
		file += "# verify = [\"make test\"]\n"
	} else {
		file += "verify = " + tomlList(checks) + "\n"
	}
	file += "\n# Only for `ralph-loop run`.\n[run]\n" +
		"# Work on a branch, and commit what is accepted.\nbranch = \"auto\"\n"
	if len(installed) > 0 {
		file += "# A second agent looks for what no check can see, such as half-done work.\n" +
			"# That costs one more model session for each claim of done.\nreview = true\n" +
			"# Let the agent edit files and run commands, in its host's own sandbox.\n# sandbox = true\n"
	}
	return file
}

func tomlList(values []string) string {
	var quoted []string
	for _, value := range values {
		// TOML has Go's escapes, but for those of control characters, which no check has.
		quoted = append(quoted, strconv.Quote(value))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
