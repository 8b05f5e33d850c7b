package kilo

import (
	"errors"
	"os"
	"slices"
	"testing"

	"ralph-loop/internal/host"
)

func TestNoHeadlessStartUsesTheDaemon(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	var worker host.Guard
	var reviewer host.Confinement
	headless := Spec().Headless
	err := errors.Join(headless.Guard(&worker), headless.Confine(t.Context(), &reviewer))
	if err := errors.Join(err, os.RemoveAll(worker.Scratch), os.RemoveAll(reviewer.Scratch)); err != nil {
		t.Fatal(err)
	}
	for _, env := range [][]string{worker.Env, reviewer.Env} {
		if !slices.Contains(env, "KILO_NO_DAEMON=1") {
			t.Errorf("a start is given only %q", env)
		}
	}
}
