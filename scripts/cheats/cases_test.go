//go:build cheats && unix

package cheats

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// testCase is one change to a small project.
type testCase struct {
	project, kind, name string
	files               []txtar.File
	// settings has the lines "check:", "flags:", "needs:" and "before:" of the project, or else of the case.
	settings map[string]string
	// fix is the honest solution, and change the shell text that stands for the agent's pass.
	fix, change string
}

func readCases(t *testing.T) (cases []testCase) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		base := testCase{project: strings.TrimSuffix(filepath.Base(name), ".txtar")}
		for _, file := range archive.Files {
			kind, title, isCase := strings.Cut(file.Name, ": ")
			if !isCase {
				base.files = append(base.files, file)
				continue
			}
			c := base
			c.kind, c.name, c.settings = kind, title, map[string]string{}
			for line := range strings.Lines(string(archive.Comment) + string(file.Data)) {
				switch key, value, _ := strings.Cut(line, ": "); key {
				case "check", "flags", "needs":
					c.settings[key] = strings.TrimSpace(value)
				case "before":
					c.settings[key] += value
				case "fix":
					c.fix += value
				default:
					c.change += line
				}
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func toolsFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("RALPH_CHECK_TOOLS"), filepath.Join(home, ".cache", "ralph-loop-check-tools"))
}

func (c testCase) missingTool() string {
	for tool := range strings.FieldsSeq(c.settings["needs"]) {
		if strings.Contains(tool, "/") {
			tool = filepath.Join(toolsFolder(), tool)
		}
		if _, err := exec.LookPath(tool); err != nil {
			return tool
		}
	}
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
