package loop

import (
	"math/big"
	"strings"
	"testing"
)

func FuzzDecimal(f *testing.F) {
	for _, pair := range [][2]string{{"0.57", "0.56"}, {"-1e-3", "+.5"}, {"1", "1.000"}, {"-2", "-30.5"}, {"99.9", "-0.1"}, {"nan", "1e999"}, {"0", "12e2"}} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, x, y string) {
		a, errA := ParseDecimal(x)
		b, errB := ParseDecimal(y)
		if errA != nil || errB != nil {
			return
		}
		exact := func(text string) *big.Rat {
			value, ok := new(big.Rat).SetString(text)
			if !ok {
				t.Fatalf("%q is no number", text)
			}
			return value
		}
		want, got := new(big.Rat).Sub(exact(a.String()), exact(b.String())), a.Minus(b)
		if exact(got.String()).Cmp(want) != 0 || got.Sign() != want.Sign() {
			t.Errorf("%s - %s = %s, want %s", x, y, got, want.FloatString(20))
		}
	})
}

func TestParseDecimal(t *testing.T) {
	for text, want := range map[string]string{
		"0.700": "0.700", ".5": "0.5", "-0": "0", "1e-3": "0.001", "12E2": "1200", "+7": "7", "007": "7",
		"": "", "nan": "", "inf": "", "1,5": "", "1.2.3": "", "--1": "", "1e": "", "1e401": "", "0x10": "", "1a1": "",
		"1/3": "", "1_000": "", "1e1_0": "", "1p2": "", "+-1": "", ".": "", "5.": "5", "-0.0": "0.0", "1.50e1": "15.0",
		"1e999999999": "", "1e-999999999": "", strings.Repeat("9", 1<<20): "",
	} {
		got := ""
		if d, err := ParseDecimal(text); err == nil {
			got = d.String()
		}
		if got != want {
			t.Errorf("ParseDecimal(%.20q) = %q, want %q", text, got, want)
		}
	}
}
