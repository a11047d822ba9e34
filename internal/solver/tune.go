package solver

import (
	"os"
	"strconv"
	"sync"
)

var tuned sync.Map

func tune(name string, v float64) float64 {
	if t, ok := tuned.Load(name); ok {
		return t.(float64)
	}
	if s := os.Getenv("T_" + name); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	tuned.Store(name, v)
	return v
}
