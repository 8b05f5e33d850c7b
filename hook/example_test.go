package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"ralph-loop/hook"
)

// A program that runs an agent can send its stops through the hook, and pass on the answer.
func ExampleRun() {
	project, _ := os.MkdirTemp("", "project")
	defer func() { _ = os.RemoveAll(project) }()
	// The loop's record goes to the user's state folder, which here is a scratch one too.
	_ = os.Setenv("XDG_STATE_HOME", filepath.Join(project, "state"))
	_ = os.Mkdir(filepath.Join(project, ".loophaus"), 0o755)
	_ = os.WriteFile(filepath.Join(project, ".loophaus", "state.json"), []byte(`{"active": true, "prompt": "Fix the tests"}`), 0o644)

	for _, message := range []string{"Two are left.", "<promise>DONE</promise>"} {
		event, _ := json.Marshal(map[string]string{"session_id": "s1", "cwd": project, "last_assistant_message": message})
		var out bytes.Buffer
		hook.Run(hook.Options{Host: "claude"}, bytes.NewReader(event), &out, os.Stderr)

		var answer struct{ Decision, Reason string }
		_ = json.Unmarshal(out.Bytes(), &answer)
		fmt.Printf("%s goes on: %v\n", message, answer.Decision == "block")
	}
	// Output:
	// Two are left. goes on: true
	// <promise>DONE</promise> goes on: false
}
