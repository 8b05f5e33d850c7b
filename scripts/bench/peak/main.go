//go:build linux

// Command peak runs a program and prints its peak memory in kilobytes. A child inherits its parent's
// peak, so the parent has to be as small as this one.
package main

import (
	"os"
	"strconv"
	"syscall"
)

func main() {
	attributes := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 2, 2}}
	pid, err := syscall.ForkExec(os.Args[1], os.Args[1:], attributes)
	var usage syscall.Rusage
	if err == nil {
		_, err = syscall.Wait4(pid, nil, 0, &usage)
	}
	if err != nil {
		os.Exit(1)
	}
	_, _ = os.Stdout.WriteString(strconv.FormatInt(int64(usage.Maxrss), 10))
}
