package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

const (
	maxPayload = disk.MaxSize
	// stdinPatience is how long a host may leave stdin open without finishing its event.
	stdinPatience = 5 * time.Second
	// earlyLooks bounds how often an unfinished payload is parsed in the hope that it is whole.
	earlyLooks = 4
)

// readPayload returns one JSON object, without waiting for the end of input once it is whole. With an
// error it returns what it has read.
func readPayload(in io.Reader) ([]byte, error) {
	payload, deadline := make([]byte, 0, 2048), time.Now().Add(stdinPatience)
	for looks := 0; ; {
		if len(payload) == cap(payload) {
			payload = slices.Grow(payload, min(3*len(payload), maxPayload+1-len(payload)))
		}
		n, err := readBefore(in, payload[len(payload):cap(payload)], deadline)
		payload = payload[:len(payload)+n]
		if len(payload) > maxPayload {
			return payload, fmt.Errorf("the event on stdin is too large: over %d MB", maxPayload>>20)
		}
		if err != nil {
			return finished(payload, err)
		}
		if looks < earlyLooks && bytes.HasSuffix(bytes.TrimSpace(payload), []byte("}")) {
			looks++
			if jsondoc.Check(payload) == nil {
				return payload, nil
			}
		}
	}
}

func finished(raw []byte, end error) ([]byte, error) {
	payload, _, err := text.Decode(raw)
	if err != nil {
		payload = raw
	}
	err = jsondoc.Check(payload)
	switch {
	case err == nil:
		return payload, nil
	case errors.Is(end, os.ErrDeadlineExceeded):
		return raw, fmt.Errorf("stdin stayed open for %s without a whole event", stdinPatience)
	case !errors.Is(end, io.EOF):
		return raw, fmt.Errorf("cannot read stdin: %w", end)
	case len(bytes.TrimSpace(payload)) == 0:
		return raw, errors.New("stdin is empty, where a hook event should be")
	}
	return raw, fmt.Errorf("the event on stdin is not valid JSON: %w", err)
}

// readBefore is Read with a deadline.
func readBefore(in io.Reader, into []byte, deadline time.Time) (int, error) {
	type result struct {
		n   int
		err error
	}
	done := make(chan result, 1)
	go func() {
		n, err := in.Read(into)
		done <- result{n, err}
	}()
	select {
	case r := <-done:
		return r.n, r.err
	case <-time.After(time.Until(deadline)):
		return 0, os.ErrDeadlineExceeded
	}
}
