package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// Once the command has ended, a daemon that inherited its output may hold us for this long, or for this many bytes.
const (
	drainTime  = 100 * time.Millisecond
	drainBytes = 2 << 20
)

// relay copies a command's output to a writer. Unlike the copy in os/exec, it does not delay Wait,
// and it loses nothing when the writer is slow.
type relay struct {
	read, write *os.File
	ended       atomic.Bool
	done        chan error
}

type relays []*relay

// attach puts a pipe in front of each of cmd's writers that is not a file.
func (all *relays) attach(cmd *exec.Cmd) error {
	shared := cmd.Stdout == cmd.Stderr
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		if _, isFile := (*stream).(*os.File); isFile || *stream == nil {
			continue
		}
		read, write, err := os.Pipe()
		if err != nil {
			return err
		}
		r := &relay{read: read, write: write, done: make(chan error, 1)}
		go func(to io.Writer) { r.done <- r.copy(to) }(*stream)
		*all = append(*all, r)
		*stream = write
		if shared {
			cmd.Stderr = write
		}
	}
	return nil
}

func (r *relay) copy(to io.Writer) error {
	defer func() { _ = r.read.Close() }()
	buffer := make([]byte, 64<<10)
	timeLeft, bytesLeft := drainTime, drainBytes
	for timeLeft > 0 && bytesLeft > 0 {
		draining, began := r.ended.Load(), time.Now()
		if draining {
			_ = r.read.SetReadDeadline(began.Add(timeLeft))
		}
		n, err := r.read.Read(buffer)
		if draining {
			timeLeft -= time.Since(began)
			bytesLeft -= n
		}
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if err != nil {
			break
		}
	}
	return nil
}

// finish waits for the output that is still under way.
func (all *relays) finish() error {
	for _, r := range *all {
		_ = r.write.Close()
		// Windows pipes have no deadlines, but there the job leaves no process to hold one open.
		_ = r.read.SetReadDeadline(time.Now().Add(drainTime))
		r.ended.Store(true)
	}
	var err error
	for _, r := range *all {
		err = errors.Join(err, <-r.done)
	}
	return err
}
