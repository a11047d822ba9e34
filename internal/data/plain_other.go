//go:build !amd64 || purego

package data

func hasPlainRows() bool { return false }

func plainRows([]byte, []column, int, separator, byte) (rows, end int) { return 0, 0 }
