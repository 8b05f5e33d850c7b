package options

import "time"

// Span is the value of a command's own flag for a time, read as the loop's are. A bare number is seconds.
type Span time.Duration

func (s *Span) String() string { return time.Duration(*s).String() }

// Set reads the flag's text.
func (s *Span) Set(text string) error {
	if _, err := amount(text); err == nil {
		text += "s"
	}
	if text == "" {
		return notATime
	}
	read, err := span(text)
	*s = Span(read)
	return err
}
