package grok

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	billingMessage = "billing: fetched credits config"
	// tailBytes is how far back the CLI's log is searched.
	tailBytes      = 16 << 20
	maxBillingLine = 64 << 10
)

// loggedBilling is the last billing reply that the CLI logged, while its period runs.
func (p *Provider) loggedBilling(folder signin.Folder) []usage.Reading {
	reading, err := p.billings.Load(folder.File("logs", "unified.jsonl"), readLastBilling)
	if err != nil || !hasFigure(reading) || reading.Limits[0].HasReset(p.host.Now()) {
		return nil
	}
	return []usage.Reading{reading}
}

func readLastBilling(path string) (newest usage.Reading, err error) {
	file, err := os.Open(path)
	if err != nil {
		return usage.Reading{}, err
	}
	defer func() { _ = file.Close() }()
	// This fails on a shorter file, which is then read from its start.
	_, _ = file.Seek(-tailBytes, io.SeekEnd)
	lines := bufio.NewReaderSize(file, maxBillingLine)
	for {
		// A longer line comes in pieces, none of which parses.
		line, err := lines.ReadSlice('\n')
		if reading, ok := parseBillingLine(line); ok && !reading.At.Before(newest.At) {
			newest = reading
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return newest, nil
		}
	}
}

func parseBillingLine(line []byte) (usage.Reading, bool) {
	if !bytes.Contains(line, []byte(billingMessage)) {
		return usage.Reading{}, false
	}
	entry, _ := field.Object(line)
	reading, _ := parseBilling(entry.Get("ctx.config"))
	reading.Source = usage.SourceLog
	reading.At = field.Time(entry.Get("ts"))
	reading.Plan = field.Name(entry.Get("ctx.subscriptionTier"))
	return reading, entry.Get("msg").Str == billingMessage && hasFigure(reading) && !reading.At.IsZero()
}
