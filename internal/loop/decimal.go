package loop

import (
	"fmt"
	"strconv"
	"strings"
)

// maxDigits bounds a number's length and its exponent, so that arithmetic on it stays small.
const maxDigits = 400

// Decimal is an exact number. In binary floating point, 0.57 - 0.56 is less than 0.01.
type Decimal struct {
	negative bool
	// digits has no leading zero, and scale of its digits stand after the point.
	digits string
	scale  int
}

// ParseDecimal reads forms such as 12, -0.5, .5 and 1e-3.
func ParseDecimal(text string) (Decimal, error) {
	notNumber := func() (Decimal, error) { return Decimal{}, fmt.Errorf("%q is not a number", text) }
	rest, negative := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	mantissa, exponentText, hasExponent := strings.Cut(rest, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, scale := whole+fraction, len(fraction)
	if digits == "" || len(digits) > maxDigits || strings.Trim(digits, "0123456789") != "" {
		return notNumber()
	}
	if hasExponent {
		exponent, err := strconv.Atoi(exponentText)
		if err != nil || exponent > maxDigits || exponent < -maxDigits {
			return notNumber()
		}
		scale -= exponent
	}
	if scale < 0 {
		digits, scale = digits+strings.Repeat("0", -scale), 0
	}
	return newDecimal(negative, digits, scale), nil
}

func newDecimal(negative bool, digits string, scale int) Decimal {
	digits = strings.TrimLeft(digits, "0")
	return Decimal{negative && digits != "", digits, scale}
}

// Sign is -1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

// Minus returns d - other.
func (d Decimal) Minus(other Decimal) Decimal {
	scale := max(d.scale, other.scale)
	width := 1 + scale + max(len(d.digits), len(other.digits))
	larger, smaller, negative := d.padded(width, scale), other.padded(width, scale), d.negative
	direction := 1
	if d.negative == other.negative {
		direction = -1
		if larger < smaller {
			larger, smaller, negative = smaller, larger, !negative
		}
	}
	result, carry := make([]byte, width), 0
	for i := width - 1; i >= 0; i-- {
		sum := 10 + int(larger[i]-'0') + direction*int(smaller[i]-'0') + carry
		result[i], carry = '0'+byte(sum%10), sum/10-1
	}
	return newDecimal(negative, string(result), scale)
}

func (d Decimal) padded(width, scale int) string {
	digits := d.digits + strings.Repeat("0", scale-d.scale)
	return strings.Repeat("0", width-len(digits)) + digits
}

func (d Decimal) String() string {
	text := d.padded(max(len(d.digits), d.scale+1), d.scale)
	if point := len(text) - d.scale; d.scale > 0 {
		text = text[:point] + "." + text[point:]
	}
	if d.negative {
		return "-" + text
	}
	return text
}
