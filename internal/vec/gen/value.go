package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 4
	laneBytes   = 8
	vectorBytes = lanes * laneBytes

	mantissaBits = 52
	exponentBias = 1023
	signBit      = 1 << 63
)

// A value is a few vectors, in registers or in memory, that go through the same
// instructions side by side so that each hides the latency of the others. A
// value of one vector, such as a constant, combines with a value of any width.
//
// avo does not spill: a formula's live values times its width must fit in the
// 16 registers.
type value []operand.Op

func (v value) at(i int) operand.Op { return v[i%len(v)] }

var constants = map[uint64]value{}

// bits returns a constant with the given bit pattern in every lane.
func bits(pattern uint64) value {
	if constants[pattern] == nil {
		symbol := build.GLOBL(fmt.Sprintf("x%016x", pattern), build.RODATA|build.NOPTR)
		for lane := range lanes {
			build.DATA(lane*laneBytes, operand.U64(pattern))
		}
		constants[pattern] = value{symbol}
	}
	return constants[pattern]
}

// num returns a constant with x in every lane.
func num(x float64) value { return bits(math.Float64bits(x)) }

// compute returns a value in new registers, the ith of them set by emit.
func compute(width int, emit func(i int, dst operand.Op)) value {
	result := make(value, width)
	for i := range result {
		result[i] = build.YMM()
		emit(i, result[i])
	}
	return result
}

// clone copies v into registers that the caller may overwrite.
func clone(v value, width int) value {
	return compute(width, func(i int, dst operand.Op) { build.VMOVUPD(v.at(i), dst) })
}

// overwrite copies src to the registers or memory of dst.
func overwrite(dst, src value) {
	for i := range dst {
		build.VMOVUPD(inRegister(src.at(i)), dst[i])
	}
}

// spill moves v to the stack, to free its registers.
func spill(v value) value {
	slots := make(value, len(v))
	for i := range slots {
		slots[i] = build.AllocLocal(vectorBytes)
	}
	overwrite(slots, v)
	return slots
}

func inRegister(vector operand.Op) operand.Op { return loaded(value{vector})[0] }

// loaded returns v in registers, which pays if it is used more than once.
func loaded(v value) value {
	if operand.IsMem(v[0]) {
		return clone(v, len(v))
	}
	return v
}

// lowHalf returns the first two lanes of a value in a register.
func lowHalf(v value) reg.Register { return v[0].(reg.VecVirtual).AsX() }

// binary turns an instruction into a function with its operands in reading order.
func binary(instruction func(...operand.Op)) func(a, b value) value {
	return func(a, b value) value {
		return compute(max(len(a), len(b)), func(i int, dst operand.Op) {
			instruction(b.at(i), inRegister(a.at(i)), dst)
		})
	}
}

func comparison(predicate operand.U8) func(a, b value) value {
	return binary(func(ops ...operand.Op) { build.VCMPPD(predicate, ops[0], ops[1], ops[2]) })
}

func withImmediate(instruction func(...operand.Op), immediate operand.U8, a value) value {
	return compute(len(a), func(i int, dst operand.Op) { instruction(immediate, inRegister(a[i]), dst) })
}

// fused turns a fused multiply-add in its 231 form into a function of a*b and c.
func fused(instruction func(...operand.Op)) func(a, b, c value) value {
	return func(a, b, c value) value {
		return compute(max(len(a), len(b), len(c)), func(i int, dst operand.Op) {
			build.VMOVUPD(c.at(i), dst)
			instruction(b.at(i), inRegister(a.at(i)), dst)
		})
	}
}

var (
	add = binary(build.VADDPD)
	sub = binary(build.VSUBPD)
	mul = binary(build.VMULPD)
	div = binary(build.VDIVPD)

	// These two return b if either operand is NaN, or if both are zero.
	smaller = binary(build.VMINPD)
	larger  = binary(build.VMAXPD)

	mulAdd    = fused(build.VFMADD231PD)  // a*b + c
	mulSub    = fused(build.VFMSUB231PD)  // a*b - c
	negMulAdd = fused(build.VFNMADD231PD) // c - a*b

	and    = binary(build.VANDPD)
	or     = binary(build.VORPD)
	xor    = binary(build.VXORPD)
	unless = binary(build.VANDNPD) // b, but zero where the mask a is set

	addInt = binary(build.VPADDQ)
	subInt = binary(build.VPSUBQ)

	// A comparison gives a mask: all ones in the lanes where it holds.
	equal     = comparison(0x00)
	eitherNaN = comparison(0x03)
	notEqual  = comparison(0x04) // holds for NaN
	less      = comparison(0x11)
	lessEq    = comparison(0x12)
	greater   = comparison(0x1e)
)

func shiftLeft(a value, by operand.U8) value  { return withImmediate(build.VPSLLQ, by, a) }
func shiftRight(a value, by operand.U8) value { return withImmediate(build.VPSRLQ, by, a) }

func neg(a value) value      { return xor(a, bits(signBit)) }
func abs(a value) value      { return and(a, bits(signBit-1)) }
func signOnly(a value) value { return and(a, bits(signBit)) }

func sqrt(a value) value {
	return compute(len(a), func(i int, dst operand.Op) { build.VSQRTPD(a[i], dst) })
}

func floor(a value) value { return rounded(0x09, a) }
func ceil(a value) value  { return rounded(0x0a, a) }

func rounded(mode operand.U8, a value) value {
	return compute(len(a), func(i int, dst operand.Op) { build.VROUNDPD(mode, a[i], dst) })
}

// choose returns a where the top bit of mask is set and b elsewhere.
func choose(mask, a, b value) value {
	return compute(len(mask), func(i int, dst operand.Op) {
		build.VBLENDVPD(inRegister(mask[i]), a.at(i), inRegister(b.at(i)), dst)
	})
}

// fold combines the vectors of v into one.
func fold(v value, combine func(a, b value) value) value {
	if len(v) == 1 {
		return v
	}
	return combine(fold(v[:len(v)/2], combine), fold(v[len(v)/2:], combine))
}

// polynomial returns c[0] + c[1]*x + ... by Horner's rule.
func polynomial(x value, c []float64) value {
	sum := clone(num(c[len(c)-1]), len(x))
	for k := len(c) - 2; k >= 0; k-- {
		for i := range sum {
			build.VFMADD213PD(num(c[k])[0], x[i], sum[i])
		}
	}
	return sum
}

// nearestInteger returns k, the integer nearest to x*scale, and a value whose
// low bits hold k+offset. Adding 1.5*2^52 pushes the fraction out of the mantissa.
func nearestInteger(x value, scale, offset float64) (k, lowBits value) {
	shifter := num(0x1.8p52 + offset)
	lowBits = mulAdd(x, num(scale), shifter)
	return sub(lowBits, shifter), lowBits
}

// exactSum returns a+b and its rounding error, given |a| >= |b| or a = 0 (Dekker).
func exactSum(a, b value) (sum, err value) {
	sum = add(a, b)
	return sum, add(sub(a, sum), b)
}

// exactProduct returns a*b and its rounding error.
func exactProduct(a, b value) (product, err value) {
	product = mul(a, b)
	return product, mulSub(a, b, product)
}
