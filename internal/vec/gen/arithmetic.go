package main

func arithmeticKernels() {
	binaryKernel("add", cheapWidth, add)
	binaryKernel("sub", cheapWidth, sub)
	binaryKernel("mul", cheapWidth, mul)
	binaryKernel("div", cheapWidth, div)
	binaryKernel("min", cheapWidth, minimum)
	binaryKernel("max", cheapWidth, maximum)
	binaryKernel("chain", cheapWidth, chain)
	binaryKernel("less", cheapWidth, indicator(less))
	binaryKernel("lessEq", cheapWidth, indicator(lessEq))
	binaryKernel("equal", cheapWidth, indicator(equal))
	sliceKernel("select", cheapWidth, []string{"cond", "a", "b"}, func(v []value) value {
		return choose(notEqual(v[0], num(0)), v[1], v[2])
	})

	constKernel("addConst", cheapWidth, add)
	constKernel("scale", cheapWidth, mul)
	constKernel("divConst", cheapWidth, div)
	constKernel("subFrom", cheapWidth, func(a, c value) value { return sub(c, a) })
	constKernel("divInto", cheapWidth, func(a, c value) value { return div(c, a) })
	scalarKernel("addScaled", cheapWidth, []string{"a", "b"}, func(v []value, c value) value {
		return add(mul(c, v[1]), v[0])
	})
	scalarKernel("fill", cheapWidth, nil, func(_ []value, c value) value { return c })

	unaryKernel("neg", cheapWidth, neg)
	unaryKernel("abs", cheapWidth, abs)
	unaryKernel("sign", cheapWidth, sign)
	unaryKernel("floor", cheapWidth, floor)
	unaryKernel("ceil", cheapWidth, ceil)
	unaryKernel("sqrt", cheapWidth, sqrt)
}

// minimum tries both orders: the union of the bits keeps a NaN, and -0 over +0.
func minimum(a, b value) value {
	a, b = loaded(a), loaded(b)
	return or(smaller(a, b), smaller(b, a))
}

// maximum intersects the bits instead to keep +0, so it has to put NaN back.
func maximum(a, b value) value {
	a, b = loaded(a), loaded(b)
	return or(and(larger(a, b), larger(b, a)), eitherNaN(a, b))
}

func chain(a, b value) value {
	zero := loaded(num(0))
	a = loaded(a)
	return unless(or(equal(zero, a), equal(zero, b)), mul(a, b))
}

func indicator(compare func(a, b value) value) func(a, b value) value {
	return func(a, b value) value { return and(compare(a, b), num(1)) }
}

func sign(a value) value {
	a = loaded(a)
	return choose(greater(abs(a), num(0)), or(signOnly(a), num(1)), a)
}
