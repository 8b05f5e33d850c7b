//go:build faults && linux

// Package faults abuses the real binary with races, kills, broken machines and huge files.
// scripts/faults.sh runs it, and docs/measurements.md says what it shows.
//
// The seed fixes the random choices, but not how the system schedules processes. The kills end our process alone:
// a git that is itself killed can leave its own index.lock.
package faults

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binaryVariable hands the built binary to a test that runs itself again in a namespace.
const binaryVariable = "FAULTS_BINARY"

var (
	seed   = flag.Uint64("seed", 1, "seed for the order of racers and the moments of kills")
	binary = os.Getenv(binaryVariable)
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == meterArgument {
		os.Exit(meter(os.Args[2:]))
	}
	flag.Parse()
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	if binary != "" {
		return m.Run()
	}
	folder, err := os.MkdirTemp("", "faults-")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary = filepath.Join(folder, "ralph-loop")
	build := exec.Command("go", "build", "-o", binary, "ralph-loop/cmd/ralph-loop")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err = build.Run(); err == nil {
		// One test runs it as another user.
		err = os.Chmod(folder, 0o755)
	}
	if err != nil {
		fmt.Println("cannot build ralph-loop:", err)
		return 1
	}
	return m.Run()
}

// sized picks the short or the full size of a test.
func sized(short, full int) int {
	if testing.Short() {
		return short
	}
	return full
}

// random gives each test its own stream, so that it can be repeated alone.
func random(t *testing.T) *rand.Rand {
	name := fnv.New64a()
	_, _ = name.Write([]byte(t.Name()))
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
