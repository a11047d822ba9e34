//go:build amd64 && !purego

package linalg

import "testing"

func TestWithoutAVX2(t *testing.T) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	useAVX2 = false
	TestShapesAgainstDense(t)
}
