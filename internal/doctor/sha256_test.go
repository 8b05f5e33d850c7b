package doctor

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestSHA256AgreesWithTheLibrary(t *testing.T) {
	var message []byte
	for n := range 300 {
		if got, want := sha256Hex(message), fmt.Sprintf("%x", sha256.Sum256(message)); got != want {
			t.Fatalf("%d bytes: got %s, want %s", n, got, want)
		}
		message = append(message, byte(n*37))
	}
}
