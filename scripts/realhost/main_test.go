//go:build realhost

// Package realhost runs ralph-loop in the real agent hosts, against a scripted model, cut off from
// every network. It needs Linux, git, tmux, ip and unshare:
//
//	scripts/install-hosts.sh
//	go test -tags realhost -timeout 30m ./scripts/realhost
package realhost

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// builtVariable hands the binary's path to the copy of the tests that runs inside the namespaces.
const builtVariable = "RALPH_REALHOST_BINARY"

// binary is ralph-loop, built once from this checkout.
func binary() string { return os.Getenv(builtVariable) }

func hostsFolder() string {
	if folder := os.Getenv("RALPH_HOSTS"); folder != "" {
		return folder
	}
	return filepath.Join(os.Getenv("HOME"), ".cache", "ralph-loop-hosts")
}

func TestMain(m *testing.M) {
	var err error
	if binary() == "" {
		err = runIsolated()
	} else if err = checkIsolation(); err == nil {
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "realhost:", err)
		os.Exit(1)
	}
}

// runIsolated builds the binary, then runs the tests again in new network and process namespaces.
// Whatever a host leaves running ends with them.
func runIsolated() error {
	if _, err := os.Stat(filepath.Join(hostsFolder(), "node_modules", ".bin", "claude")); err != nil {
		return errors.New("the hosts are not installed; run scripts/install-hosts.sh")
	}
	folder, err := os.MkdirTemp("", "ralph-build")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	built := filepath.Join(folder, "ralph-loop")
	build := exec.Command("go", "build", "-o", built, "ralph-loop/cmd/ralph-loop")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build ralph-loop: %w\n%s", err, output)
	}

	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--user", "--map-root-user")
	}
	// The shell stays as process 1, to reap orphans.
	args = append(args, "bash", "-c", `"$@"; exit $?`, "realhost")
	tests := exec.Command("unshare", append(args, os.Args...)...)
	tests.Env = append(os.Environ(), builtVariable+"="+built)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// checkIsolation refuses a namespace with any way out, and brings loopback up.
func checkIsolation() error {
	for _, family := range []string{"-4", "-6"} {
		routes, err := exec.Command("ip", family, "route").Output()
		if err != nil {
			return fmt.Errorf("cannot list routes (install iproute2): %w", err)
		}
		if len(bytes.TrimSpace(routes)) > 0 {
			return errors.New("this namespace has a route, so no host is started; unset " + builtVariable)
		}
	}
	links, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("this namespace has the network interface %s, so no host is started", link.Name)
		}
	}
	return exec.Command("ip", "link", "set", "lo", "up").Run()
}
