// Package icon draws the menu bar's two bars and each account's gauge. Both are
// square, because macOS forces every icon to 16 by 16 points.
package icon

import (
	"image/color"
	"math"
)

// units is the side of an icon, and its size in pixels on a Retina screen.
const units = 32

// Tone is how a level is doing.
type Tone int

// The tones. Amber and red are for trouble only.
const (
	Calm Tone = iota
	Warning
	Critical
	Stale
)

// Each of these can be seen on both a light and a dark panel.
var (
	grey  = color.NRGBA{R: 0x86, G: 0x8c, B: 0x96, A: 0xff}
	tones = [...]color.NRGBA{
		Calm:     {R: 0x2f, G: 0x8b, B: 0xe6, A: 0xff},
		Warning:  {R: 0xd9, G: 0x82, B: 0x0b, A: 0xff},
		Critical: {R: 0xe5, G: 0x48, B: 0x4d, A: 0xff},
		Stale:    grey,
	}
)

// steps is the number of fill levels that an icon has enough pixels to show.
const steps = 24

// Level is how full a bar or gauge is. Levels that look the same are equal, so
// that an icon is set only when it changes. The zero Level is empty.
type Level struct {
	step int
	Tone Tone
}

// NewLevel is empty only at 0%, and full only when the figure reads 100%.
func NewLevel(percent float64, tone Tone) Level {
	step := min(max(int(math.Round(percent/100*steps)), 1), steps-1)
	switch {
	case percent <= 0:
		step = 0
	case percent >= 99.5:
		step = steps
	}
	return Level{step: step, Tone: tone}
}

func (l Level) share() float64 { return float64(l.step) / steps }

// Gauge draws the level as a ring that fills clockwise.
func (l Level) Gauge() []byte {
	const centre = units / 2
	ring := Box(2, 2, 28, 28, 14).outline(6)
	track := grey
	track.A = 0x60
	c := NewCanvas(units, units)
	c.Paint(ring, track)
	c.Paint(ring.within(func(x, y float64) float64 {
		turn := 0.5 + math.Atan2(centre-x, y-centre)/(2*math.Pi)
		if turn < l.share() {
			return -1
		}
		return 1
	}), tones[l.Tone])
	return c.PNG()
}

// Bars is the icon in the menu bar.
type Bars struct {
	Short, Long Level // the 5-hour window, above the week
	// Paused replaces the upper bar with a pause sign, for panels that show no title.
	Paused bool
}

// InTrouble reports whether the icon needs amber or red, which a monochrome macOS template image cannot show.
func (b Bars) InTrouble() bool {
	troubled := func(l Level) bool { return l.Tone == Warning || l.Tone == Critical }
	return b.Paused || troubled(b.Short) || troubled(b.Long)
}

// Template draws the bars in black, which macOS tints to suit its menu bar.
func (b Bars) Template() []byte {
	return b.draw(NewCanvas(units, units), color.Black, func(tone Tone) color.Color {
		if tone == Stale {
			return color.NRGBA{A: 0x70}
		}
		return color.Black
	})
}

// Coloured draws the bars for a Linux panel, and for trouble on macOS. On Linux, systray garbles the colour of
// translucent pixels. The icon is therefore drawn at double size with hard edges, and the panel smooths it as it scales
// it down.
func (b Bars) Coloured() []byte {
	c := NewCanvas(2*units, units)
	c.hardEdges = true
	return b.draw(c, grey, func(tone Tone) color.Color { return tones[tone] })
}

func (b Bars) draw(c Canvas, frame color.Color, fill func(Tone) color.Color) []byte {
	bar := func(top float64, level Level) {
		const height, edge, left = 12, 2, 2
		box := Box(0, top, units, height, 4)
		if level.step > 0 {
			c.Paint(box.within(Box(left, top+edge, level.share()*(units-2*left), height-2*edge, 0)), fill(level.Tone))
		}
		c.Paint(box.outline(edge), frame)
	}
	if b.Paused {
		c.Paint(Box(8, 0, 6, 14, 1), fill(Warning))
		c.Paint(Box(18, 0, 6, 14, 1), fill(Warning))
	} else {
		bar(2, b.Short)
	}
	bar(18, b.Long)
	return c.PNG()
}
