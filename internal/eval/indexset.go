package eval

import (
	"math"
	"slices"
)

// A use is a block's reading of an array: the subscripts on each of its n lanes.
type use struct {
	n          int
	subscripts []values
	ref        *ref // to be pointed at the entries, once the array's layout is known
}

type side struct{ lo, hi, stride float64 }

// An indexSet numbers, in order, the subscripts at which an array is used.
// Each tuple has a key: its place in the box that holds them all.
type indexSet struct {
	box   []side
	count int
	keys  []float64 // ascending; nil when the whole box is used
	rank  []int32   // by key, 1 + the number, or 0; nil when the box is full or mostly empty
}

// newIndexSet returns false if there are more than MaxUnknowns tuples, or they lie absurdly far apart.
func newIndexSet(uses []use) (s indexSet, ok bool) {
	if len(uses[0].subscripts) == 0 {
		return indexSet{count: 1}, true
	}
	volume, total := s.enclose(uses), 0
	for _, u := range uses {
		total += u.n
	}
	switch {
	case volume >= 1<<53 || min(volume, float64(total)) > 4*MaxUnknowns:
		return s, false
	case volume <= float64(8*total+1024) && volume <= 8*MaxUnknowns:
		s.mark(uses, int(volume))
	default:
		for _, u := range uses {
			s.keys = append(s.keys, s.key(u.subscripts, u.n).spread(nil, u.n)...)
		}
		slices.Sort(s.keys)
		s.keys = slices.Compact(s.keys)
		s.count = len(s.keys)
	}
	return s, s.count <= MaxUnknowns
}

func (s *indexSet) enclose(uses []use) (volume float64) {
	s.box = make([]side, len(uses[0].subscripts))
	volume = 1
	for d := range slices.Backward(s.box) {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, u := range uses {
			if v := u.subscripts[d]; v.list != nil {
				lo, hi = min(lo, slices.Min(v.list)), max(hi, slices.Max(v.list))
			} else {
				lo, hi = min(lo, v.base, v.at(u.n-1)), max(hi, v.base, v.at(u.n-1))
			}
		}
		s.box[d] = side{lo, hi, volume}
		volume *= hi - lo + 1
	}
	return volume
}

func (s *indexSet) mark(uses []use, volume int) {
	used, allUsed := make([]bool, volume), slices.Repeat([]bool{true}, blockSize)
	for _, u := range uses {
		key := s.key(u.subscripts, u.n)
		if key.list == nil && key.step == 1 {
			copy(used[int(key.base):], allUsed[:u.n])
			continue
		}
		for lane := 0; lane < u.n && (lane == 0 || !key.uniform()); lane++ {
			used[int(key.at(lane))] = true
		}
	}
	if s.count = volume; !slices.Contains(used, false) {
		return
	}
	s.rank = make([]int32, volume)
	for key, isUsed := range used {
		if isUsed {
			s.keys = append(s.keys, float64(key))
			s.rank[key] = int32(len(s.keys))
		}
	}
	s.count = len(s.keys)
}

// key returns each lane's key, or -1 where it is outside the box.
func (s *indexSet) key(subscripts []values, n int) values {
	var key values
	even := true
	for d, v := range subscripts {
		side := s.box[d]
		even = even && v.list == nil && min(v.base, v.at(n-1)) >= side.lo && max(v.base, v.at(n-1)) <= side.hi
		key.base += (v.base - side.lo) * side.stride
		key.step += v.step * side.stride
	}
	if even {
		return key
	}
	list := make([]float64, n)
	for lane := range list {
		for d, v := range subscripts {
			at, side := v.at(lane), s.box[d]
			if at < side.lo || at > side.hi {
				list[lane] = -1
				break
			}
			list[lane] += (at - side.lo) * side.stride
		}
	}
	return values{list: list}
}

// find returns offset plus each lane's number, or -1 where it has none, and one such lane or -1.
func (s *indexSet) find(subscripts []values, n, offset int) (at values, missing int) {
	key := s.key(subscripts, n)
	if s.keys == nil && key.list == nil {
		key.base += float64(offset)
		return key, -1
	}
	list, missing := key.spread(nil, n), -1
	for lane, k := range list {
		number, found := int(k), k >= 0
		if found && s.rank != nil {
			number = int(s.rank[number]) - 1
			found = number >= 0
		} else if found && s.keys != nil {
			number, found = slices.BinarySearch(s.keys, k)
		}
		if list[lane] = float64(number + offset); !found {
			list[lane], missing = -1, lane
		}
	}
	return compress(list), missing
}

// subscript returns dimension d of the tuple with the given number.
func (s *indexSet) subscript(number, d int) int {
	key, side := number, s.box[d]
	if s.keys != nil {
		key = int(s.keys[number])
	}
	if len(s.box) > 1 {
		key = key / int(side.stride) % int(side.hi-side.lo+1)
	}
	return int(side.lo) + key
}
