package ledgerstore

import (
	"errors"
	"fmt"

	"brimline/app/spend"
	"brimline/cache"
)

const (
	// PricesFile holds the user's own prices.
	PricesFile        = "prices.json"
	fetchedPricesFile = "prices-fetched.json"
	maxPricesSize     = 1 << 20
)

// PricesHash changes when any price may have, and is cheaper than reading them.
func (s Store) PricesHash() uint64 {
	user, userErr := s.dir.ReadOptional(PricesFile, maxPricesSize)
	fetched, fetchedErr := s.dir.ReadOptional(fetchedPricesFile, maxPricesSize)
	texts := [][]byte{user, fetched, fmt.Append(nil, userErr, fetchedErr)}
	for _, provider := range s.catalog {
		texts = append(texts, provider.ModelPrices)
	}
	return spend.Hash(texts...)
}

// Prices reads every price table. With an error it still returns those that could be read.
func (s Store) Prices() (spend.Prices, error) {
	builtIn, err := s.builtInPrices()
	user, userErr := s.priceTable(PricesFile)
	fetched, fetchedErr := s.priceTable(fetchedPricesFile)
	if fetchedErr != nil {
		fetchedErr = fmt.Errorf("%w; `brimline prices update` replaces it", fetchedErr)
	}
	return spend.Prices{User: user, BuiltIn: builtIn, Fetched: fetched}, errors.Join(err, userErr, fetchedErr)
}

// SaveFetchedPrices replaces the prices that were downloaded.
func (s Store) SaveFetchedPrices(table spend.Table) error {
	return cache.Document[spend.Table]{Dir: s.dir, Name: fetchedPricesFile, Version: spend.TableVersion}.Save(table)
}

func (s Store) priceTable(name string) (spend.Table, error) {
	data, err := s.dir.ReadOptional(name, maxPricesSize)
	if err != nil {
		return spend.Table{}, err
	}
	table, err := spend.ParseTable(data)
	if err != nil {
		return spend.Table{}, fmt.Errorf("%s: %w", s.dir.Path(name), err)
	}
	return table, nil
}
