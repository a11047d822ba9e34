package guess

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"
)

// A band is the angular frequencies that the values of a column can show.
type band struct {
	origin, span float64 // of the column
	highest      float64 // for even spacing, Nyquist's limit: anything faster is an alias
}

func bandOf(column []float64) band {
	values := slices.DeleteFunc(slices.Clone(column), func(v float64) bool { return !isFinite(v) })
	slices.Sort(values)
	if values = slices.Compact(values); len(values) < 2 || !isFinite(values[len(values)-1]-values[0]) {
		return band{span: 1, highest: math.Pi}
	}
	gaps := make([]float64, min(len(values)-1, 1024))
	for i := range gaps {
		k := i * (len(values) - 1) / len(gaps)
		gaps[i] = values[k+1] - values[k]
	}
	slices.Sort(gaps)
	// Uneven rows show faster waves than their mean spacing would.
	return band{values[0], values[len(values)-1] - values[0], math.Pi / gaps[len(gaps)/4]}
}

// A spectrum is the frequencies that are worth trying for waves along one column.
type spectrum struct {
	band
	peaks    []float64 // in the residuals of the rows being searched, strongest first
	surveyed []float64 // in those of all the rows, if there are more
}

// frequency draws one: mostly a strong peak, but at times any.
func (s *spectrum) frequency(random *rand.Rand) float64 {
	peaks := s.peaks
	if len(s.surveyed) > 0 && random.IntN(3) > 0 {
		peaks = s.surveyed
	}
	u := random.Float64()
	if len(peaks) == 0 || random.IntN(5) == 0 {
		slowest := 0.5 / s.span
		return slowest * math.Pow(s.highest/slowest, u)
	}
	peak := peaks[int(u*u*float64(len(peaks)))]
	if random.IntN(8) == 0 {
		peak /= 2 // sin² and |sin| repeat twice in a period
	}
	return min(math.Abs(peak+random.NormFloat64()/s.span), s.highest)
}

// strongestFrequencies returns the highest peaks of the periodogram of values along
// an axis. Each value is moved to the nearest point of a grid, for the sake of the FFT.
func strongestFrequencies(axis, values []float64, b band) []float64 {
	const (
		count   = 6
		padding = 2       // the grid is this much longer than the data, so no peak falls between frequencies
		largest = 1 << 19 // points in the grid
	)
	cycles := min(b.highest*b.span/(2*math.Pi), 16*float64(len(axis))) // of the fastest wave
	size := min(largest, 1<<bits.Len(uint(3*padding*cycles+16)))
	grid, length := make([]complex128, size), padding*b.span
	for i, t := range axis {
		if share := (t - b.origin) / length; 0 <= share && share <= 1.0/padding {
			grid[int(share*float64(size)+0.5)] += complex(values[i], 0)
		}
	}
	fourierTransform(grid)

	type peak struct{ frequency, power float64 }
	var peaks []peak
	power := func(k int) float64 { return real(grid[k] * cmplx.Conj(grid[k])) }
	for k := 1; k <= min(size/2, int(padding*cycles)); k++ {
		before, here, after := power(k-1), power(k), power(k+1)
		if here > before && here >= after && (len(peaks) < count || here > peaks[count-1].power) {
			vertex := float64(k) + (after-before)/(2*(2*here-before-after)) // of the parabola through the three
			peaks = append(peaks, peak{2 * math.Pi * vertex / length, here})
			slices.SortFunc(peaks, func(a, b peak) int { return cmp.Compare(b.power, a.power) })
			peaks = peaks[:min(len(peaks), count)]
		}
	}
	frequencies := make([]float64, len(peaks))
	for i, p := range peaks {
		frequencies[i] = p.frequency
	}
	return frequencies
}

// fourierTransform is the radix-2 FFT, in place.
func fourierTransform(a []complex128) {
	shift := bits.LeadingZeros(uint(len(a))) + 1
	for i := range a {
		if j := int(bits.Reverse(uint(i)) >> shift); i < j {
			a[i], a[j] = a[j], a[i]
		}
	}
	for half := 1; half < len(a); half *= 2 {
		turn := cmplx.Rect(1, -math.Pi/float64(half))
		for from := 0; from < len(a); from += 2 * half {
			twiddle := complex(1, 0)
			for i := from; i < from+half; i++ {
				even, odd := a[i], twiddle*a[i+half]
				a[i], a[i+half], twiddle = even+odd, even-odd, twiddle*turn
			}
		}
	}
}
