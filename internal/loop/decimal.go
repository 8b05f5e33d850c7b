package loop

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds a number's length and its exponent, so that arithmetic on it stays small.
const maxDigits = 400

// Decimal is an exact number. In binary floating point, 0.57 - 0.56 is less than 0.01.
type Decimal struct {
	// value is never changed once it is set, so copies may share its digits.
	value big.Rat
	// places is how many digits are printed after the point: 0.700 stays 0.700.
	places int
}

// ParseDecimal reads forms such as 12, -0.5, .5 and 1e-3.
func ParseDecimal(text string) (Decimal, error) {
	number := strings.ToLower(strings.TrimSpace(text))
	mantissa, exponentText, _ := strings.Cut(strings.TrimLeft(number, "+-"), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := strconv.Atoi(cmp.Or(exponentText, "0"))
	// math/big would also take 1/3, 0x10 and 1_000, and a number of any size.
	isDecimal := err == nil && strings.Trim(whole+fraction, "0123456789") == ""
	isSmall := len(whole+fraction) <= maxDigits && -maxDigits <= exponent && exponent <= maxDigits
	if isDecimal && isSmall {
		if value, ok := new(big.Rat).SetString(number); ok {
			return Decimal{*value, max(len(fraction)-exponent, 0)}, nil
		}
	}
	return Decimal{}, fmt.Errorf("%q is not a number", text)
}

// Sign is -1, 0 or 1.
func (d Decimal) Sign() int { return d.value.Sign() }

// Minus returns d - other.
func (d Decimal) Minus(other Decimal) Decimal {
	return Decimal{*new(big.Rat).Sub(&d.value, &other.value), max(d.places, other.places)}
}

func (d Decimal) String() string { return d.value.FloatString(d.places) }
