package plugin

import (
	"bytes"
	_ "embed" // for go:embed
	"encoding/json"
	"os"
	"strings"
)

// Claude Code's command files are the one source of every host's command texts.
var (
	//go:embed claude/commands/ralph-loop.md
	loopCommand command
	//go:embed claude/commands/cancel-ralph.md
	cancelCommand command
	//go:embed claude/commands/loop-plan.md
	planCommand command
)

// mark is in every file that we write whole. A file without it belongs to someone else.
const mark = "Managed by ralph-loop install, which overwrites edits."

// PlanPrompt returns the instructions of /loop-plan, without the goal.
func PlanPrompt() string { return planCommand.body() }

// command is a Markdown file with front matter.
type command string

func (c command) field(name string) string {
	_, rest, _ := strings.Cut(string(c), "\n"+name+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func (c command) body() string {
	_, body, _ := strings.Cut(string(c), "\n---\n")
	return strings.TrimSpace(body)
}

// asset is a file that is wholly ours.
type asset struct {
	path, content string
	// optional means that loops work without it, so another tool may keep the name.
	optional bool
}

// standing is how an asset compares with what is on disk.
type standing int

const (
	absent standing = iota
	current
	stale
	foreign
)

func (a asset) standing() (standing, error) {
	data, err := os.ReadFile(a.path)
	switch {
	case missing(err):
		return absent, nil
	case err != nil:
		return absent, err
	case string(data) == a.content:
		return current, nil
	case bytes.Contains(data, []byte(mark)), len(bytes.TrimSpace(data)) == 0:
		return stale, nil
	}
	return foreign, nil
}

// toJSON writes one of our own values, which always encode, with no HTML escapes.
func toJSON(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
