package hook

import (
	"io"
	"time"
)

// awaitInput never knows on Windows, which cannot poll a pipe.
func awaitInput(io.Reader, time.Time) (ready, known bool) { return false, false }
