package cli

import (
	"fmt"
	"math"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"brimline/app/text"
	"brimline/app/usage"
)

const (
	defaultWidth = 80
	// minLastColumn keeps wrapped text readable in a narrow terminal.
	minLastColumn = 24
	barCells      = 8
)

// screen collects text for people. Colour, bars and wrapping are for terminals only.
type screen struct {
	strings.Builder
	terminal, colour bool
	width, height    int // the height is 0 when unknown
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *App) newScreen() *screen {
	s := &screen{terminal: isTerminal(a.Out), width: defaultWidth}
	if file, ok := a.Out.(*os.File); ok && s.terminal {
		s.colour = a.Host.Getenv("NO_COLOR") == "" && a.Host.Getenv("TERM") != "dumb"
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			s.width = width
			s.height = height
		}
	}
	return s
}

func (s *screen) linef(format string, args ...any) { s.hanging("", fmt.Sprintf(format, args...)) }

// hanging writes lead and then body. On a terminal it wraps body with a hanging indent as wide as lead.
func (s *screen) hanging(lead, body string) {
	indent := cellWidth(lead)
	if s.terminal {
		body = text.Wrap(body, max(s.width-indent, minLastColumn))
		body = strings.ReplaceAll(body, "\n", "\n"+strings.Repeat(" ", indent))
	}
	s.WriteString(strings.TrimRight(lead+body, " ") + "\n")
}

// table aligns every column but the last. Columns that are empty throughout take no room.
func (s *screen) table(rows [][]string) {
	for i, lead := range alignLeads(rows) {
		s.hanging(lead, rows[i][len(rows[i])-1])
	}
}

// alignLeads returns the lead of each row: all of its cells but the last, padded into columns and joined.
func alignLeads(rows [][]string) []string {
	leads := make([]string, len(rows))
	for column := 0; len(rows) > 0 && column < len(rows[0])-1; column++ {
		width := 0
		for _, row := range rows {
			width = max(width, cellWidth(row[column]))
		}
		for i, row := range rows {
			if width > 0 {
				leads[i] += row[column] + strings.Repeat(" ", width-cellWidth(row[column])+2)
			}
		}
	}
	return leads
}

// cellWidth returns the width of text on screen. Plain ASCII takes a fast path, because splitting it into graphemes
// would take a tenth of the time that a long table needs.
func cellWidth(cell string) int {
	if strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' }) {
		return lipgloss.Width(cell)
	}
	return len(cell)
}

// tone is how much attention some text needs. Amber and red are for trouble only.
type tone int

const (
	tonePlain tone = iota
	toneQuiet
	toneStrong
	toneWarning
	toneTrouble
)

func (s *screen) paint(t tone, content string) string {
	if !s.colour || content == "" {
		return content
	}
	style := lipgloss.NewStyle().Faint(t == toneQuiet).Bold(t == toneStrong)
	// The terminal's own yellow cannot be read on white, nor its red on black.
	const amber, red = lipgloss.ANSIColor(172), lipgloss.ANSIColor(196)
	switch t {
	case toneWarning:
		style = style.Foreground(amber)
	case toneTrouble:
		style = style.Foreground(red)
	}
	return style.Render(content)
}

// bar draws a share from 0 to 1. It returns "" when the output is not a terminal.
func (s *screen) bar(share float64, cells int, t tone) string {
	if !s.terminal {
		return ""
	}
	filled := int(math.Round(min(max(share, 0), 1) * float64(cells)))
	return s.paint(t, strings.Repeat("█", filled)) + s.paint(toneQuiet, strings.Repeat("░", cells-filled))
}

func (s *screen) fits(line string) bool { return cellWidth(line) <= s.width }

func paceTone(pace usage.Pace) tone {
	return [...]tone{tonePlain, toneWarning, toneTrouble}[pace.Severity()]
}
