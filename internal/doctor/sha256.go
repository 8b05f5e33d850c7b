package doctor

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// sha256Hex is SHA-256 as FIPS 180-4 defines it. Linking crypto/sha256 would slow every start of the
// hook by about 3%, for the sake of one comparison that guards nothing.
func sha256Hex(message []byte) string {
	// The constants are the fractions of the square and cube roots of the first primes.
	var sum [8]uint32
	var rounds [64]uint32
	var primes []int
	for n := 2; len(primes) < len(rounds); n++ {
		if slices.ContainsFunc(primes, func(p int) bool { return n%p == 0 }) {
			continue
		}
		if len(primes) < len(sum) {
			sum[len(primes)] = uint32(uint64(math.Sqrt(float64(n)) * (1 << 32)))
		}
		rounds[len(primes)] = uint32(uint64(math.Cbrt(float64(n)) * (1 << 32)))
		primes = append(primes, n)
	}
	padded := slices.Concat(message, []byte{0x80}, make([]byte, (55-len(message))&63))
	for block := range slices.Chunk(binary.BigEndian.AppendUint64(padded, uint64(len(message))*8), 64) {
		for i, word := range sha256Block(sum, block, &rounds) {
			sum[i] += word
		}
	}
	return fmt.Sprintf("%08x%08x%08x%08x%08x%08x%08x%08x", sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7])
}

func sha256Block(v [8]uint32, block []byte, rounds *[64]uint32) [8]uint32 {
	turn := func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }
	var w [64]uint32
	for i, constant := range rounds {
		if i < 16 {
			w[i] = binary.BigEndian.Uint32(block[4*i:])
		} else {
			x, y := w[i-15], w[i-2]
			w[i] = w[i-16] + (turn(x, 7) ^ turn(x, 18) ^ x>>3) + w[i-7] + (turn(y, 17) ^ turn(y, 19) ^ y>>10)
		}
		a, b, c, d, e, f, g, h := v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
		t1 := h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (e&f ^ ^e&g) + constant + w[i]
		t2 := (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (a&b ^ a&c ^ b&c)
		v = [8]uint32{t1 + t2, a, b, c, d + t1, e, f, g}
	}
	return v
}
