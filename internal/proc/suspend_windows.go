package proc

import "os"

// NotifySuspend relays nothing, since Windows has no Ctrl-Z.
func NotifySuspend(chan<- os.Signal) {}

// Suspend does nothing.
func Suspend(func() bool) {}

// Continue wakes nothing.
func Continue(int) bool { return false }
