package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/proc"
	"ralph-loop/internal/text"
)

const (
	testTask  = "the doctor's test task"
	testState = `{"active": true, "prompt": "` + testTask + `", "completionPromise": "DONE",
 "maxIterations": 3, "currentIteration": 0, "sessionId": ""}`
)

// fire sends a stop to the installed hook in a scratch project with a loop, and expects a continuation.
func fire(spec host.Spec, s host.Setup) error {
	scratch, err := os.MkdirTemp("", "ralph-loop-doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	project := filepath.Join(scratch, "project")
	if err := os.MkdirAll(filepath.Join(project, ".loophaus"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(project, ".loophaus", "state.json"), []byte(testState), 0o600); err != nil {
		return err
	}
	patience := 20 * time.Second
	if s.Binary == "" {
		patience = 5 * time.Minute // The marketplace's plugin may have to build its binary.
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := hookCommand(s.Command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = project, &stdout, &stderr
	cmd.Stdin = strings.NewReader(`{"session_id":"doctor","cwd":` + jsondoc.Quote(project) + "," + spec.SampleStop[1:])
	// The test must not be tied to the agent or the run that called us.
	cmd.Env = slices.DeleteFunc(hosts.ChildEnvironment(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.Contains(name, "RALPH_") || name == spec.CapVariable
	})
	cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+filepath.Join(scratch, "state"))
	err = proc.Run(ctx, cmd)
	var answer struct{ Decision, Reason string }
	// A notice may have a line of its own before the answer.
	output := bytes.TrimSpace(stdout.Bytes())
	isJSON := json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &answer) == nil
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("it gave no answer in %v", patience)
	case err != nil:
		return fmt.Errorf("%w %s", err, text.OneLine(stderr.String(), 300))
	case isJSON && answer.Decision == "block" && strings.Contains(answer.Reason, testTask):
		return nil
	case stdout.Len() == 0:
		return errors.New("it answered nothing")
	}
	return errors.New("it answered " + text.OneLine(stdout.String(), 500))
}

func hookCommand(words []string) *exec.Cmd {
	switch {
	case len(words) > 1:
		return exec.Command(words[0], words[1:]...)
	case runtime.GOOS == "windows":
		return exec.Command("powershell", "-NoProfile", "-Command", words[0])
	}
	return proc.Shell(words[0])
}
