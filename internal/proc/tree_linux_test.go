package proc

import (
	"os"
	"os/exec"
	"strconv"
	"testing"
)

func TestTheWatchdogEndsACommandThatItWasNeverToldOf(t *testing.T) {
	watched := &tree{mark: "RALPH_LOOP_TREE_TEST_" + strconv.Itoa(os.Getpid()) + "=1"}
	watched.startWatchdog()
	defer watched.release()
	cmd := exec.Command("sleep", "10")
	cmd.Env = []string{watched.mark}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This is all that the watchdog sees of our death.
	_ = watched.lifeline.Close()
	if cmd.Wait() == nil {
		t.Fatal("the command ran to its end")
	}
}
