package main

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image/color"
	"os"
	"regexp"
	"text/template"

	"brimline/packaging/login"
	"brimline/tray/icon"
)

// artworkSide is the side of the artwork's viewBox.
const artworkSide = 1024

// iconTypes are the PNG entries of an .icns file, with their size in pixels.
var iconTypes = []struct {
	code   string
	pixels int
}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic13", 256}, {"ic09", 512}, {"ic14", 512}, {"ic10", 1024}}

func writeBundle(folder, version string) error {
	plist, err := infoPlist(version)
	if err != nil {
		return err
	}
	rectangles, err := readArtwork()
	if err != nil {
		return err
	}
	return writeFiles(folder, map[string][]byte{
		"Contents/Info.plist":              plist,
		"Contents/PkgInfo":                 []byte("APPL????"),
		"Contents/Resources/Brimline.icns": icns(rectangles),
	})
}

func infoPlist(version string) ([]byte, error) {
	// macOS accepts only the three numbers.
	numbers := regexp.MustCompile(`^\d+\.\d+\.\d+`).FindString(version)
	if numbers == "" {
		return nil, fmt.Errorf("the version %q does not start like 1.2.3", version)
	}
	source, err := template.ParseFiles("Info.plist.tmpl")
	if err != nil {
		return nil, err
	}
	var plist bytes.Buffer
	err = source.Execute(&plist, struct{ BundleID, Version string }{login.BundleID, numbers})
	return plist.Bytes(), err
}

type rectangle struct {
	X      float64 `xml:"x,attr"`
	Y      float64 `xml:"y,attr"`
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
	Radius float64 `xml:"rx,attr"`
	Fill   paint   `xml:"fill,attr"`
}

type paint struct{ color.NRGBA }

// UnmarshalText reads "#rrggbb".
func (p *paint) UnmarshalText(text []byte) error {
	p.A = 0xff
	_, err := fmt.Sscanf(string(text), "#%02x%02x%02x", &p.R, &p.G, &p.B)
	return err
}

func readArtwork() ([]rectangle, error) {
	data, err := os.ReadFile(artwork)
	if err != nil {
		return nil, err
	}
	var svg struct {
		Rectangles []rectangle `xml:"rect"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		return nil, fmt.Errorf("%s: %w", artwork, err)
	}
	return svg.Rectangles, nil
}

func icns(rectangles []rectangle) []byte {
	var entries []byte
	for _, each := range iconTypes {
		canvas := icon.NewCanvas(each.pixels, artworkSide)
		for _, r := range rectangles {
			canvas.Paint(icon.Box(r.X, r.Y, r.Width, r.Height, r.Radius), r.Fill)
		}
		entries = append(entries, chunk(each.code, canvas.PNG())...)
	}
	return chunk("icns", entries)
}

// chunk is a four-letter code, a length that counts these eight bytes too, and the content.
func chunk(code string, content []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte(code), uint32(8+len(content))), content...)
}
