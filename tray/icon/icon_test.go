package icon_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"

	"brimline/tests/harness"
	"brimline/tray/icon"
)

func decode(t *testing.T, data []byte) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(data))
	harness.Must(t, err)
	size := picture.Bounds().Size()
	if size.X != size.Y {
		t.Fatalf("macOS would squash %v", size)
	}
	return picture
}

func count(picture image.Image, area image.Rectangle, wanted func(color.NRGBA) bool) (n int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if wanted(color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)) {
				n++
			}
		}
	}
	return n
}

func opaque(c color.NRGBA) bool { return c.A == 0xff }

func TestBarsFillWithUse(t *testing.T) {
	upper := image.Rect(2, 8, 30, 9)
	lower := image.Rect(2, 24, 30, 25) // along the inside of each bar
	for percent, want := range map[float64]int{0: 0, 0.2: 1, 25: 7, 50: 14, 99: 26, 100: 28, 250: 28} {
		picture := decode(
			t,
			icon.Bars{Short: icon.NewLevel(percent, icon.Calm), Long: icon.NewLevel(75, icon.Calm)}.Template(),
		)
		short := count(picture, upper, opaque)
		long := count(picture, lower, opaque)
		if short != want || long != 21 {
			t.Errorf("%g%% over 75%% fills %d and %d of 28 pixels", percent, short, long)
		}
	}
}

func TestEachSystemGetsPixelsThatItCanShow(t *testing.T) {
	for tone := icon.Calm; tone <= icon.Stale; tone++ {
		bars := icon.Bars{Short: icon.NewLevel(30, tone), Long: icon.NewLevel(70, tone), Paused: tone == icon.Critical}
		template := decode(t, bars.Template())
		coloured := decode(t, bars.Coloured())
		n := count(template, template.Bounds(), func(c color.NRGBA) bool { return c.R|c.G|c.B != 0 })
		if n > 0 {
			t.Errorf("the template has %d coloured pixels", n)
		}
		n = count(coloured, coloured.Bounds(), func(c color.NRGBA) bool { return c.A != 0 && c.A != 0xff })
		if n > 0 {
			t.Errorf("the Linux icon has %d translucent pixels", n)
		}
	}
}

func TestTheGaugeFillsClockwiseFromTheTop(t *testing.T) {
	quarters := []image.Rectangle{
		image.Rect(16, 0, 32, 16),
		image.Rect(16, 16, 32, 32),
		image.Rect(0, 16, 16, 32),
		image.Rect(0, 0, 16, 16),
	}
	for filled := range 5 {
		picture := decode(t, icon.NewLevel(25*float64(filled), icon.Calm).Gauge())
		for i, quarter := range quarters {
			got := count(picture, quarter, opaque) > 0
			if got != (i < filled) {
				t.Errorf("at %d%% quarter %d is filled: %v", 25*filled, i+1, got)
			}
		}
	}
}
