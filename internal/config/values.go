package config

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"ralph-loop/internal/hosts"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/text"
)

// complaint completes the sentence `--flag "value" ...`.
type complaint struct{ problem, hint string }

func (c complaint) Error() string { return text.Error(c.problem, c.hint).Error() }

var (
	notANumber = complaint{"is not a number", "Give one in digits"}
	notWhole   = complaint{"is not a whole number", "Give one such as 20"}
	negative   = complaint{"is negative", "Give 0 or more"}
	tooLarge   = complaint{"is too large", "Give a smaller value"}
	notATime   = complaint{"is not a time", "Give one such as 45s, 90m, 2h or 1d"}
)

func store[T any](parse func(string) (T, error), field func(*Request) *T) func(*Request, string) error {
	return func(r *Request, text string) (err error) {
		*field(r), err = parse(text)
		return err
	}
}

func collect(field func(*Request) *[]string) func(*Request, string) error {
	return func(r *Request, text string) error {
		*field(r) = append(*field(r), text)
		return nil
	}
}

func verbatim(text string) (string, error) { return text, nil }

func onOff(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, complaint{"is neither true nor false", "Give the flag with no value"}
	}
	return on, nil
}

func setPRD(r *Request, text string) error {
	on, err := onOff(text)
	if on || r.Terms.Queue != nil {
		r.queue().PRD = on
	}
	return err
}

func setReview(r *Request, text string) error {
	on, err := onOff(text)
	r.Terms.Review = cmp.Or(r.Terms.Review, &loop.Reviewer{})
	if !on {
		r.Terms.Review = nil
	}
	return err
}

func setReviewHost(r *Request, text string) error {
	name, model, _ := strings.Cut(text, ":")
	if _, known := hosts.Named(name); !known || strings.HasPrefix(model, "-") {
		return complaint{"is no host", "Choose " + hosts.Choices() + ", with :MODEL after it if you like"}
	}
	r.Terms.Review = &loop.Reviewer{Host: name, Model: model}
	return nil
}

func setPromise(r *Request, text string) error {
	text = strings.TrimSpace(text)
	if inner, ok := strings.CutPrefix(text, "<promise>"); ok {
		text = strings.TrimSpace(strings.TrimSuffix(inner, "</promise>"))
	}
	if strings.Contains(text, "<promise>") || strings.Contains(text, "</promise>") {
		return complaint{"has a promise tag in it", "Give only the words that go between the tags"}
	}
	// With no promise, something else has to be the claim.
	r.Terms.Promise, r.Terms.PromiseOnly = text, text != ""
	return nil
}

// amount reads digits with at most one point. ParseFloat alone would also take NaN, Inf and hex.
func amount(text string) (float64, error) {
	digits, signed := strings.CutPrefix(strings.TrimSpace(text), "-")
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case strings.TrimLeft(digits, "0123456789.") != "" || errors.Is(err, strconv.ErrSyntax):
		return 0, notANumber
	case signed:
		return 0, negative
	case value > 1e15:
		return 0, tooLarge
	}
	return value, nil
}

func smallCount(text string) (int, error) {
	value, err := amount(text)
	switch {
	case err != nil:
		return 0, err
	case strings.Contains(text, "."):
		return 0, notWhole
	case value > math.MaxInt32:
		return 0, tooLarge
	}
	return int(value), nil
}

// optional tells a value that was given from one that was not.
func optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func oneOrMore(faultOfZero string) func(string) (int, error) {
	return func(text string) (int, error) {
		value, err := smallCount(strings.TrimPrefix(text, "+"))
		if err == nil && value == 0 {
			return 0, complaint{faultOfZero, "Give 1 or more"}
		}
		return value, err
	}
}

// largeCount reads 2M, 1.5m, 500k, 2,000,000 and 2_000_000.
func largeCount(text string) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	scale := 1.0
	if end := len(text) - 1; end > 0 {
		if power := strings.IndexByte("kmb", text[end]); power >= 0 {
			text, scale = text[:end], math.Pow10(3*(power+1))
		}
	}
	value, err := amount(ungroup(text))
	if err != nil {
		return 0, err
	}
	value *= scale
	switch whole := math.Round(value); {
	case value > 1e15:
		return 0, tooLarge
	case math.Abs(value-whole) > value*1e-12:
		return 0, notWhole
	default:
		return int64(whole), nil
	}
}

// grouped leaves out "1,5", where the comma may be a decimal point.
var grouped = text.Pattern(`^-?\d*([,_]\d{3})+(\.\d*)?$`)

// ungroup removes thousands separators.
func ungroup(text string) string {
	if grouped().MatchString(text) {
		return strings.NewReplacer(",", "", "_", "").Replace(text)
	}
	return text
}

func money(text string) (float64, error) {
	return amount(ungroup(strings.Trim(strings.TrimSpace(text), "$")))
}

func decimal(text string) (string, error) {
	text = strings.TrimSpace(text)
	if _, err := loop.ParseDecimal(text); err != nil {
		return "", notANumber
	}
	return text, nil
}

func unsignedDecimal(text string) (string, error) {
	text, err := decimal(text)
	if strings.HasPrefix(text, "-") {
		return "", negative
	}
	return text, err
}

// timeWithUnit takes no bare number but 0, since a budget of 30 could be minutes or hours.
func timeWithUnit(text string) (time.Duration, error) {
	if value, err := amount(text); err == nil && value > 0 {
		return 0, complaint{"has no unit", "Write " + text + "m for minutes or " + text + "h for hours"}
	}
	return seconds(text)
}

// seconds reads a time, where a bare number is seconds.
func seconds(text string) (time.Duration, error) {
	if _, err := amount(text); err == nil || text == "" {
		text += "s"
	}
	return span(text)
}

func checkTimeout(text string) (time.Duration, error) {
	timeout, err := seconds(text)
	if err == nil && timeout == 0 {
		return 0, complaint{"leaves a check no time", "Give a time such as 10m"}
	}
	return timeout, err
}

var amountAndUnit = text.Pattern(`([\d.]*)([^\d.]*)`)

// span reads one or more amounts with units: 90m, 1h30m, 1.5d, "2 hours".
func span(text string) (time.Duration, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	if strings.HasPrefix(text, "-") {
		return 0, negative
	}
	total := 0.0
	for _, part := range amountAndUnit().FindAllStringSubmatch(text, -1) {
		value, err := amount(part[1])
		if err != nil || timeUnit(part[2]) == 0 {
			return 0, notATime
		}
		total += value * float64(timeUnit(part[2]))
	}
	if total > math.MaxInt64/2 {
		return 0, tooLarge
	}
	// Rounding up keeps a tiny cap from becoming 0, which is no cap.
	return max(time.Duration(math.Round(total)), time.Duration(math.Ceil(min(total, 1)))), nil
}

func timeUnit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	}
	return 0
}
