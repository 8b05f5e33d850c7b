package agent

import (
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/text"
)

// Kind is what went wrong with a pass.
type Kind string

// The kinds of failure. The first six are not the agent's doing.
const (
	RateLimit Kind = "rate_limit"
	Outage    Kind = "outage"
	// Refusal is one of those two, where the host does not say which.
	Refusal  Kind = "rate_limit_or_outage"
	Login    Kind = "login"
	Billing  Kind = "billing"
	NoStart  Kind = "no_start"
	Crash    Kind = "crash"
	Idle     Kind = "idle_timeout"
	Overtime Kind = "pass_timeout"
)

// Failure is a pass that did not end with a reply.
type Failure struct {
	Kind Kind
	// Detail is the host's own words, on one safe line.
	Detail string
	// Reset is when the host says to try again, if it does.
	Reset time.Time
}

// Temporary reports whether waiting may cure the failure.
func (f Failure) Temporary() bool {
	return f.Kind == RateLimit || f.Kind == Outage || f.Kind == Refusal
}

// String names the failure as a noun, with the host's words.
func (f Failure) String() string {
	var name string
	switch f.Kind {
	case RateLimit:
		name = "a rate limit"
	case Outage:
		name = "an outage"
	case Refusal:
		name = "a rate limit or an outage"
	case Login:
		name = "a login error"
	case Billing:
		name = "a billing error"
	case NoStart:
		name = "a failure to start"
	case Crash:
		name = "an error"
	case Idle:
		name = "--idle-timeout"
	case Overtime:
		name = "--pass-timeout"
	}
	if f.Detail == "" {
		return name
	}
	return name + " (" + f.Detail + ")"
}

func failure(kind Kind, detail string) *Failure {
	return &Failure{Kind: kind, Detail: text.OneLine(detail, 400)}
}

// kindOf sorts an HTTP status.
func kindOf(status int) Kind {
	switch {
	case status == 429:
		return RateLimit
	case status == 401 || status == 403:
		return Login
	case status == 402:
		return Billing
	case status == 408 || status >= 500:
		return Outage
	}
	return Crash
}

// numberAfter reads the decimal number that follows the first mark in text, or 0.
func numberAfter(text, mark string) float64 {
	_, rest, _ := strings.Cut(text, mark)
	digits := strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789."))
	number, _ := strconv.ParseFloat(strings.TrimRight(digits, "."), 64)
	return number
}

// after is the time some seconds from now. No wait that is named in earnest is longer than a year.
func after(seconds float64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(min(seconds, 365*24*3600) * float64(time.Second)))
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
