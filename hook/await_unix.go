//go:build !windows

package hook

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitInput waits until a read would not block. One poll costs far less than a goroutine and a timer.
func awaitInput(in io.Reader, deadline time.Time) (ready, known bool) {
	if in != io.Reader(os.Stdin) {
		return false, false
	}
	for {
		n, err := unix.Poll([]unix.PollFd{{Events: unix.POLLIN}}, int(max(time.Until(deadline).Milliseconds(), 0)))
		if !errors.Is(err, unix.EINTR) {
			return n > 0, err == nil
		}
	}
}
