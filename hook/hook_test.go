package hook

import (
	"strings"
	"testing"

	"ralph-loop/internal/host"
)

func TestAPanicReleasesTheAgentAndSaysWhy(t *testing.T) {
	h := handler{event: host.Event{Kind: host.Stop}}
	answer := h.guarded(func() (host.Answer, error) { panic("out of tea") })
	if answer.Continue != "" || !strings.Contains(answer.Notice, "out of tea") {
		t.Errorf("the answer is %+v", answer)
	}
}

func TestWhatTheHostHolds(t *testing.T) {
	for text, want := range map[string][2]bool{
		"/cancel-ralph": {true, true}, " /local-ralph-loop:cancel-ralph now": {true, true},
		"do not /cancel-ralph": {false, true}, "/clear": {false, true}, "/ralph-loop Other --replace": {false, true},
		"/ralph-loop --status": {false, false},
	} {
		ended := host.Pass{Held: []string{text}}
		if got := [2]bool{holdsCancel(ended), holdsInput(ended)}; got != want {
			t.Errorf("%q: cancel and input are %v, want %v", text, got, want)
		}
	}
}
