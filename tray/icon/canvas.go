package icon

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
)

// Shape is a signed distance function: it gives a point's distance from the shape's edge, which is negative inside.
type Shape func(x, y float64) float64

// Box is a rectangle with rounded corners.
func Box(left, top, width, height, radius float64) Shape {
	return func(x, y float64) float64 {
		dx := math.Abs(x-left-width/2) - width/2 + radius
		dy := math.Abs(y-top-height/2) - height/2 + radius
		return math.Hypot(max(dx, 0), max(dy, 0)) + min(max(dx, dy), 0) - radius
	}
}

// outline is the band of that width just inside the shape's edge.
func (s Shape) outline(width float64) Shape {
	return func(x, y float64) float64 { return math.Abs(s(x, y)+width/2) - width/2 }
}

func (s Shape) within(other Shape) Shape {
	return func(x, y float64) float64 { return max(s(x, y), other(x, y)) }
}

// Canvas is a square picture, drawn in units of its own whatever its size in pixels.
type Canvas struct {
	picture *image.NRGBA
	scale   float64
	// hardEdges keeps every pixel either opaque or clear.
	hardEdges bool
}

// NewCanvas returns a clear canvas.
func NewCanvas(pixels int, units float64) Canvas {
	return Canvas{picture: image.NewNRGBA(image.Rect(0, 0, pixels, pixels)), scale: float64(pixels) / units}
}

// Paint fills a shape.
func (c Canvas) Paint(shape Shape, paint color.Color) {
	bounds := c.picture.Bounds()
	mask := image.NewAlpha(bounds)
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			distance := shape((float64(x)+0.5)/c.scale, (float64(y)+0.5)/c.scale) * c.scale
			cover := min(max(0.5-distance, 0), 1)
			if c.hardEdges {
				cover = math.Round(cover)
			}
			mask.SetAlpha(x, y, color.Alpha{A: uint8(cover * 255)})
		}
	}
	draw.DrawMask(c.picture, bounds, image.NewUniform(paint), image.Point{}, mask, image.Point{}, draw.Over)
}

// PNG encodes the picture.
func (c Canvas) PNG() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, c.picture) // fails only for an empty picture
	return encoded.Bytes()
}
