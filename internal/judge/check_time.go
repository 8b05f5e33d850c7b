package judge

import (
	"context"

	"ralph-loop/internal/loop"
)

// A context carries the meter of the checks, so that no run of one goes uncounted, wherever it is made.
type checkMeter struct{}

// Metering has every check that runs under the context added to used. They run one at a time.
func Metering(ctx context.Context, used *loop.Usage) context.Context {
	return context.WithValue(ctx, checkMeter{}, used)
}

func meter(ctx context.Context, c loop.Check) {
	if used, metered := ctx.Value(checkMeter{}).(*loop.Usage); metered {
		*used = used.Plus(loop.Usage{CheckRuns: 1, CheckMillis: c.Millis})
	}
}
