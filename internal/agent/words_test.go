package agent

import (
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/host"
)

func TestEachHostPassesOnTheAgentsWordsOnce(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		var said []string
		r := &running{}
		r.Listen = func(line string) { said = append(said, line) }
		r.Words, r.reader = &host.Stream{Line: r.said}, headlessOf(name).Reader(&r.Report)
		for line := range strings.Lines(recording(t, name+"-ok")) {
			r.event([]byte(line))
		}
		r.Words.Flush()
		if at := slices.Index(said, "all done"); at < 0 || at != len(said)-1 {
			t.Errorf("%s said %q", name, said)
		}
	}
}

func TestMentionsInTheUsersMessagesAreTheirOwn(t *testing.T) {
	const message = "```\nsee @db.md\n```"
	const prompt = "Task\nasked: see @db.md\n" + message + "\n"
	request := host.Request{Prompt: prompt, Task: "Task", Messages: []string{message}}
	if got := headlessOf("claude").Prompt(request); !strings.Contains(got, `asked: see \@db.md`+"\n"+message) {
		t.Errorf("got %q", got)
	}
}
