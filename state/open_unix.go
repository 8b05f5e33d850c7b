//go:build !windows

package state

import "syscall"

// Flags that keep an open from following a planted link, or waiting on a planted pipe.
const (
	noFollow = syscall.O_NOFOLLOW
	noBlock  = syscall.O_NONBLOCK
)
