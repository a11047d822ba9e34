package guess

import (
	"math"
	"slices"
)

// probedLabels is how many labels have a say in the values that all of them share.
const probedLabels = 5

// A class is the parameters that divide the rows alike, such as top[sample] and ec50[sample].
type class struct {
	members []bool  // by parameter
	labels  [][]int // the rows of each
}

// labelClasses returns the classes of the per-label parameters, the finest first.
func (p *problem) labelClasses() (classes []class) {
	for j, i := range p.parameters {
		if p.steps[i].column == none {
			continue
		}
		labels := p.rowsByUnknown(j)
		k := slices.IndexFunc(classes, func(c class) bool { return slices.EqualFunc(c.labels, labels, slices.Equal) })
		if k < 0 {
			k, classes = len(classes), append(classes, class{make([]bool, len(p.parameters)), labels})
		}
		classes[k].members[j] = true
	}
	slices.SortStableFunc(classes, func(a, b class) int { return len(b.labels) - len(a.labels) })
	return classes
}

func (p *problem) rowsByUnknown(j int) (labels [][]int) {
	labelOf := slices.Repeat([]int{none}, len(p.x))
	for row, i := range p.unknownsOf(j, p.allRows()) {
		if labelOf[i] == none {
			labelOf[i], labels = len(labels), append(labels, nil)
		}
		labels[labelOf[i]] = append(labels[labelOf[i]], row)
	}
	return labels
}

// fitLabels settles the shared parameters on a few labels, and then fits each label by itself.
func (p *problem) fitLabels(classes []class) {
	pooled := p.fit(p.allRows(), p.everyParameter(), nil)
	if slices.Contains(classes[0].members, false) {
		p.chooseShared(classes[0], pooled)
	}
	for range min(len(classes), 2) { // one class's values change what is best for another
		for _, c := range classes {
			p.fitEach(c.labels, c.members, pooled.values)
		}
	}
}

// fitEach fits the movable parameters to one label after another, and returns the total Σr².
func (p *problem) fitEach(labels [][]int, movable []bool, hint []float64) (rss float64) {
	for _, rows := range labels {
		if p.driver.Spent() {
			return math.Inf(1)
		}
		rss += p.fit(rows, movable, hint).rss
	}
	return rss
}

// chooseShared sets the parameters outside a class. A fit that ignores the labels
// blurs what differs between them, and a fit to one label is noisy, so it tries both
// kinds and keeps the values that serve a few labels best.
func (p *problem) chooseShared(c class, pooled point) {
	var probes [][]int
	for _, k := range spread(len(c.labels), probedLabels, p.random) {
		probes = append(probes, c.labels[k])
	}
	fromPool := slices.Clone(p.x)
	best, least := fromPool, math.Inf(1)
	consider := func() {
		if rss := p.fitEach(probes, c.members, pooled.values); rss < least {
			best, least = slices.Clone(p.x), rss
		}
		copy(p.x, fromPool)
	}
	consider()
	for _, rows := range probes {
		if len(rows) > len(p.parameters) && !p.driver.Spent() {
			p.fit(rows, p.everyParameter(), pooled.values)
			consider()
		}
	}
	copy(p.x, best)
}
