package report

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Writing numbers is most of the time of a run that prints many, and strconv takes
// over twice as long as this for those of ordinary size.

// appendExact appends the shortest text that reads back as v.
func appendExact(b []byte, v float64) []byte {
	size := math.Abs(v)
	switch {
	case size < 1e15 && v == float64(int64(v)):
		return strconv.AppendInt(b, int64(v), 10)
	case !(size >= 1e-10 && size < 1e15) || math.Float64bits(v)<<12 == 0: // at a power of two the gaps on either side differ
		return strconv.AppendFloat(b, v, plainOrExponent(size), -1, 64)
	case v < 0:
		b = append(b, '-')
	}
	var buffer [24]byte
	whole, decimals := shortest(size)
	digits := spell(&buffer, whole)
	point := len(digits) - decimals // digits before the point
	for digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	switch {
	case point > 0:
		return append(append(append(b, digits[:point]...), '.'), digits[point:]...)
	case point > -4:
		return append(append(b, "0.000"[:2-point]...), digits...)
	}
	if b = append(b, digits[0]); len(digits) > 1 {
		b = append(append(b, '.'), digits[1:]...)
	}
	return append(b, 'e', '-', '0'+byte((1-point)/10), '0'+byte((1-point)%10))
}

func plainOrExponent(size float64) byte {
	if size >= 1e-4 && size < 1e15 {
		return 'f'
	}
	return 'g'
}

var powersOfFive = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625,
	30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125, 95367431640625, 476837158203125,
	2384185791015625, 11920928955078125, 59604644775390625, 298023223876953125, 1490116119384765625,
}

// shortest returns the whole number with the most trailing zeros that, over 10^decimals, rounds
// to v. It is Giulietti's Schubfach method, for the range where 128 bits make it exact.
func shortest(v float64) (whole uint64, decimals int) {
	mantissa, exponent := math.Float64bits(v)&(1<<52-1)|1<<52, int(math.Float64bits(v)>>52)-1075
	decimals = -(exponent * 78913 >> 18) // the gap to the next float64 is then from 1 to 10 units
	shift := uint(-exponent - decimals)
	// quarters scales a count of quarter gaps to quarter units, with the last bit set if inexact.
	quarters := func(n uint64) uint64 {
		hi, lo := bits.Mul64(n, powersOfFive[decimals])
		return hi<<(64-shift) | lo>>shift | min(1, lo<<(64-shift))
	}
	open := mantissa & 1 // a tie rounds to the even neighbour
	least, middle, most := quarters(4*mantissa-2)+open, quarters(4*mantissa), quarters(4*mantissa+2)-open
	below := middle / 4
	if tens := below / 10 * 10; least <= 4*tens {
		return tens, decimals
	} else if 4*(tens+10) <= most {
		return tens + 10, decimals
	}
	return (middle + 1 + below&1) / 4, decimals // the nearest, with a tie to even
}

// spell returns the digits of a number that has 16 or 17.
func spell(buffer *[24]byte, n uint64) []byte {
	buffer[0] = '0' + byte(n/1e16)
	binary.LittleEndian.PutUint64(buffer[1:], eightDigits(n/1e8%1e8))
	binary.LittleEndian.PutUint64(buffer[9:], eightDigits(n%1e8))
	if n < 1e16 {
		return buffer[1:17]
	}
	return buffer[:17]
}

// eightDigits halves the digits three times, all parts at once, and returns them as text, first digit lowest.
func eightDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-10*high)<<8 | 0x3030303030303030
}
