// Package awake keeps the machine from going to sleep.
package awake

import (
	"errors"
	"runtime"

	"golang.org/x/sys/windows"
)

// The flags of SetThreadExecutionState.
const (
	systemRequired = 0x00000001
	continuous     = 0x80000000
)

// Keep holds sleep off until release is called, or this process ends in any way.
func Keep() (release func(), err error) {
	setState := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
	if err := setState.Find(); err != nil {
		return nil, err
	}
	held, released := make(chan bool), make(chan struct{})
	go func() {
		// The state belongs to a thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		before, _, _ := setState.Call(continuous | systemRequired)
		held <- before != 0
		<-released
		_, _, _ = setState.Call(continuous)
	}()
	if !<-held {
		close(released)
		return nil, errors.New("SetThreadExecutionState failed")
	}
	return func() { close(released) }, nil
}
