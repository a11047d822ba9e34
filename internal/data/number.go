package data

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unicode"
)

// wordBytes is how many digits are read at once, and so how far past the end of a number we look.
const wordBytes = 8

// maxDigits is how many decimal digits always fit in a uint64.
const maxDigits = 19

var (
	exactPowers = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
	}
	wordPowers = [wordBytes + 1]uint64{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
)

// scanNumber reads the plain number at text[i:], correctly rounded, and returns the offset
// after it. Some byte must end the number, with wordBytes of capacity from there on.
// When it fails, parseNumber may still make sense of the cell.
func scanNumber(text []byte, i int, mark byte) (v float64, end int, ok bool) {
	negative := 0
	if text[i] == '-' { // compiles without a branch, which random signs would defeat
		negative = 1
	}
	start := i + negative

	// A second copy of this loop is markedly faster than a call.
	var mantissa uint64
	i = start
	for n := wordBytes; n == wordBytes; i += n {
		word := digitWord(text, i)
		n = leadingDigits(word)
		mantissa = mantissa*wordPowers[n] + wordValue(word, n)
	}
	digits, exponent := i-start, 0
	if text[i] == mark {
		i++
		for n := wordBytes; n == wordBytes; i += n {
			word := digitWord(text, i)
			n = leadingDigits(word)
			mantissa = mantissa*wordPowers[n] + wordValue(word, n)
			exponent -= n
		}
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0, false
	}
	if text[i]|0x20 == 'e' {
		var power int
		if power, i, ok = scanExponent(text, i+1); !ok {
			return 0, 0, false
		}
		exponent += power
	}

	if digits <= maxDigits && mantissa < 1<<53 && uint(-exponent) < uint(len(exactPowers)) {
		v = float64(int64(mantissa)) / exactPowers[-exponent] // both exact, so one rounding (Clinger 1990)
	} else if v, ok = roundDecimal(text[start:i], digits, mantissa, exponent); !ok {
		return 0, 0, false
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(negative)<<63), i, true
}

// digitWord loads eight bytes, in which the digits become the values 0 to 9.
func digitWord(text []byte, i int) uint64 {
	return binary.LittleEndian.Uint64(text[i:i+wordBytes]) ^ 0x3030303030303030
}

func leadingDigits(word uint64) int {
	above9 := (word + 0x7676767676767676 | word) & 0x8080808080808080
	return bits.TrailingZeros64(above9) >> 3
}

// wordValue is the number spelt by the first n digits of word: it joins them in pairs, fours and eights.
func wordValue(word uint64, n int) uint64 {
	word <<= uint(64 - 8*n)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func scanExponent(text []byte, i int) (power, end int, ok bool) {
	sign := 1
	switch text[i] {
	case '-':
		sign = -1
		i++
	case '+':
		i++
	}
	for end = i; isDigit(text[end]); end++ {
		power = min(10*power+int(text[end]-'0'), 1e8) // far out of range, short of overflow
	}
	return sign * power, end, end > i
}

// roundDecimal rounds an unsigned number that one floating-point division cannot.
// The mantissa is garbage if there were too many significant digits.
func roundDecimal(text []byte, digits int, mantissa uint64, exponent int) (float64, bool) {
	for i := 0; digits > maxDigits && i < len(text) && text[i] <= '0'; i++ {
		if text[i] == '0' { // and not the decimal mark
			digits--
		}
	}
	if digits <= maxDigits {
		switch {
		case mantissa < 1<<53 && uint(exponent) < uint(len(exactPowers)):
			return float64(mantissa) * exactPowers[exponent], true
		case mantissa > 0 && uint(-exponent) < uint(len(exactPowers)):
			return divideExactly(mantissa, exactPowers[-exponent]), true
		}
	}
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil
}

// divideExactly rounds m/power correctly although m has more than 53 bits, as it does with
// 17 digits. It divides in integers, and lets any remainder break a tie.
func divideExactly(m uint64, power float64) float64 {
	shift := bits.LeadingZeros64(m)
	m <<= shift
	divisor := math.Float64bits(power)<<11 | 1<<63
	quotient, remainder := bits.Div64(m>>2, m<<62, divisor)
	if remainder != 0 {
		quotient |= 1
	}
	// power is divisor·2^(e−63), and quotient is m·2^(shift+62)/divisor.
	e := int(math.Float64bits(power)>>52) - 1023
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023+1-e-shift)<<52)
}

// parseNumber reads a whole cell in any spelling that we accept.
// It also returns the decimal mark that the cell used, or 0.
func parseNumber(cell []byte) (v float64, mark byte, ok bool) {
	var room [64]byte
	plain := room[:0]
	for i := 0; i < len(cell); i++ {
		switch c := cell[i]; {
		case isDigit(c), c == '-', c == 'e', c == 'E', c == '+' && i > 0:
			plain = append(plain, c)
		case c == '+' && len(cell) > 1 && (isDigit(cell[1]) || cell[1] == '.'):
		case c == '.', c == ',':
			plain, mark = append(plain, '.'), c
		case (c == 'D' || c == 'd') && mark != 0: // Fortran; without a mark, 1D3 is more likely a label
			plain = append(plain, 'e')
		case bytes.HasPrefix(cell[i:], []byte("−")):
			plain = append(plain, '-')
			i += len("−") - 1
		default:
			return 0, 0, false
		}
	}
	v, end, ok := scanNumber(append(plain, make([]byte, wordBytes)...), 0, '.')
	return v, mark, ok && end == len(plain)
}

func isNumber(cell []byte) bool {
	_, _, ok := parseNumber(cell)
	return ok
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// isMissing reports whether text is how some common program writes "no value".
func isMissing(text string) bool {
	switch text {
	case "", "NA", "na", "N/A", "n/a", "n.a.", "<NA>", "#N/A", "#NA", "NaN", "nan", "NAN", "-nan", "-NaN",
		"null", "NULL", "Null", "None", `\N`, "missing", ".", "-", "--", "–", "—", "?":
		return true
	}
	return false
}

// isName reports whether text is a word, as opposed to a number, a damaged number or a gap.
func isName(text string) bool {
	if isMissing(text) || isInfinity(text) || isSpreadsheetError(text) {
		return false
	}
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.IsLetter(r)
		}
	}
	return false
}

func isSpreadsheetError(text string) bool {
	switch text {
	case "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!":
		return true
	}
	return false
}
