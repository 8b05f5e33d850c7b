package host

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/text"
)

// FailureKind is what went wrong with a pass.
type FailureKind string

// The kinds of failure. The first six are not the agent's doing.
const (
	RateLimit FailureKind = "rate_limit"
	Outage    FailureKind = "outage"
	// Refusal is one of those two, where the host does not say which.
	Refusal  FailureKind = "rate_limit_or_outage"
	Login    FailureKind = "login"
	Billing  FailureKind = "billing"
	NoStart  FailureKind = "no_start"
	Crash    FailureKind = "crash"
	Idle     FailureKind = "idle_timeout"
	Overtime FailureKind = "pass_timeout"
	// Unguarded means that --deny was not enforced.
	Unguarded FailureKind = "unguarded"
	// Blind is a reviewer that could not read the project.
	Blind FailureKind = "blind"
	// Awaited is only ever waited out. No pass fails with it.
	Awaited FailureKind = "background"
)

// Failure is a pass that did not end with a reply.
type Failure struct {
	Kind FailureKind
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
	name := map[FailureKind]string{
		RateLimit: RateLimited,
		Outage:    "an outage",
		Refusal:   "a rate limit or an outage",
		Login:     "a login error",
		Billing:   "a billing error",
		NoStart:   "a failure to start",
		Crash:     "an error",
		Idle:      "--idle-timeout",
		Overtime:  "--pass-timeout",
		Unguarded: "a fault in --deny",
		Blind:     "a project that it cannot read",
		Awaited:   "a background command",
	}[f.Kind]
	if f.Detail == "" {
		return name
	}
	return name + " (" + f.Detail + ")"
}

// NewFailure makes the host's words safe to show.
func NewFailure(kind FailureKind, detail string) *Failure {
	return &Failure{Kind: kind, Detail: text.OneLine(detail, 400)}
}

// KindOfStatus sorts an HTTP status.
func KindOfStatus(status int) FailureKind {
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

// NumberAfter reads the decimal number that follows the first mark in text, or 0.
func NumberAfter(text, mark string) float64 {
	_, rest, _ := strings.Cut(text, mark)
	digits := strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789."))
	number, _ := strconv.ParseFloat(strings.TrimRight(digits, "."), 64)
	return number
}

// FromNow is the time some seconds from now. No wait that is named in earnest is longer than a year.
func FromNow(seconds float64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(min(seconds, 365*24*3600) * float64(time.Second)))
}

// ContainsAny looks for phrases, given in lower case, in text of any case.
func ContainsAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// SpendsPass reports whether a start that ended this way, or with no failure, is the agent's own doing.
func (f *Failure) SpendsPass() bool {
	return f == nil || f.Kind == Crash || f.Kind == Idle || f.Kind == Overtime || f.Kind == Blind
}

// RateLimited is the Cause of an event that a rate limit brought about.
const RateLimited = "a rate limit"
