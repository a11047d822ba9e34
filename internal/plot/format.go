// Package plot draws a search for a minimum, or a fit to data, as SVG or PNG.
//
// It uses gonum/plot's canvases but not its root package, whose fonts and gob
// tables would cost a millisecond at every start, with or without a picture.
package plot

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file.
type Format int

// The formats that can be written.
const (
	SVG Format = iota
	PNG
)

// FormatOf picks the format from a file name's extension.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return SVG, nil
	case ".png":
		return PNG, nil
	}
	return 0, fmt.Errorf("cannot tell the picture's format from %q: end the name with .svg or .png", path)
}

const (
	pageWidth  = 720 // points
	pageHeight = 500
	pngDPI     = 144 // two pixels to the point
)

// encode writes the page that paint draws.
func (f Format) encode(w io.Writer, paint func(vg.Canvas)) error {
	if f == PNG {
		page := vgimg.NewWith(vgimg.UseWH(pageWidth, pageHeight), vgimg.UseDPI(pngDPI))
		paint(page)
		_, err := vgimg.PngCanvas{Canvas: page}.WriteTo(w)
		return err
	}
	page := vgsvg.New(pageWidth, pageHeight)
	paint(page)
	var svg bytes.Buffer
	if _, err := page.WriteTo(&svg); err != nil {
		return err
	}
	// A viewer that lacks our font would fall back on a serif; these have its widths.
	const family = `"font-family:Liberation Sans`
	_, err := io.WriteString(w, strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif"))
	return err
}
