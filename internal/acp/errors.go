package acp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/host"
)

// The protocol has no kind for an API error, so that is read from its words.

// errorText joins the message of a JSON-RPC error and its data, where agents put the cause.
func errorText(problem gjson.Result) string {
	message, data := problem.Get("message").Str, problem.Get("data")
	cause := cmp.Or(data.Str, data.Get("details").Str, data.Get("message").Str, data.Get("errorKind").Str)
	if !strings.Contains(message, cause) {
		message += ": " + cause
	}
	return cmp.Or(message, problem.String())
}

// kindOfError sorts a text that is known to be an error. code is JSON-RPC's, where some put the HTTP status.
func kindOfError(code int, message string) host.FailureKind {
	status := code
	if !isStatus(status) {
		status = statusIn(message)
	}
	switch kind := host.KindOfStatus(status); {
	case host.ContainsAny(message, "insufficient_quota", "credit balance", "out of credits", "billing_error",
		"spending limit", "spend cap", "run out of your included", "additional usage limit", "upgrade to plus",
		"insufficient balance"):
		return host.Billing
	case kind != host.Crash:
		return kind
	case host.ContainsAny(message, "rate limit", "rate_limit", "rate-limit", "usage limit", "session limit",
		"weekly limit", "too many requests", "quota"):
		return host.RateLimit
	case NeedsLogin(message):
		return host.Login
	case host.ContainsAny(message, "overloaded", "high demand", "at capacity", "server error", "service unavailable",
		"could not connect", "cannot connect", "unable to connect", "connection error", "connection failed",
		"fetch failed", "stream disconnected", "error sending request", "timed out", "failed to get response"):
		return host.Outage
	case code == authRequired:
		// This comes last, since JSON-RPC libraries give the same code to any error of a server.
		return host.Login
	}
	return host.Crash
}

// NeedsLogin reports whether an error's text asks for a login or a key.
func NeedsLogin(message string) bool {
	return host.ContainsAny(message, "authentication required", "authentication failed", "authentication_",
		"unauthorized", "authorization error", "not authenticated", "not logged in", "please log in", "please sign in",
		"run /login", "invalid api key", "incorrect api key", "api key not valid", "api key expired",
		"api key is missing")
}

func isStatus(number int) bool { return 400 <= number && number < 600 }

// statusIn finds an HTTP status that leads a text, or follows a word that announces one, or returns 0.
func statusIn(message string) int {
	before := "error"
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		bare := strings.Trim(word, `()[]{}"':,.;`)
		announced := word[0] == '(' || slices.Contains([]string{"error", "status", "http", "code", "capierror"}, before)
		if number, _ := strconv.Atoi(bare); announced && isStatus(number) {
			return number
		}
		before = bare
	}
	return 0
}

// newFailure is host.NewFailure, with the time that the text says to wait.
func newFailure(kind host.FailureKind, message string) *host.Failure {
	failure := host.NewFailure(kind, message)
	if failure.Temporary() {
		failure.Reset = host.FromNow(host.WaitIn(message).Seconds())
	}
	return failure
}
