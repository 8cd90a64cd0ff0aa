package service

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
)

const (
	priceListURL     = "https://models.dev/api.json"
	maxPriceList     = 64 << 20
	priceListTimeout = time.Minute
)

// UpdatePrices stores models.dev's prices for the models that the built-in table lacks, and returns them.
func (s *Service) UpdatePrices(ctx context.Context) (spend.Table, error) {
	table, err := s.fetchPrices(ctx)
	if err != nil {
		return table, fmt.Errorf("fetching %s: %w; the prices are unchanged", priceListURL, err)
	}
	known, _ := s.Ledger.Prices() // A broken price file is no reason to stop, since the update may mend it.
	table = table.FillingGapsOf(known, spend.DayOf(s.Host.Now().UTC()))
	return table, s.Ledger.SaveFetchedPrices(table)
}

func (s *Service) fetchPrices(ctx context.Context) (spend.Table, error) {
	response, err := s.Host.Get(ctx, host.Request{URL: priceListURL, Timeout: priceListTimeout, MaxBytes: maxPriceList})
	if err != nil {
		return spend.Table{}, err
	}
	if response.Status != http.StatusOK {
		return spend.Table{}, fmt.Errorf("HTTP status %d", response.Status)
	}
	return spend.ParseModelsDev(response.Body, s.Catalog)
}
