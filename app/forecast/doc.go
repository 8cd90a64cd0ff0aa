// Package forecast learns what logged use costs of a limit. From that it estimates where the limit stands between two
// readings, and divides each rise between the work logged here and use elsewhere. It is pure: each rule is given the
// time.
//
// # Units
//
// A point is one percent of one window of a limit. A request's value is its cost in dollars at API prices. Its weight
// is that value corrected by the account's [Weights], which are scaled so that weight and value are equal over the
// account's recent use. A rate is in points per unit of weight, and a [Size] is the weight that fills one window.
// Errors are standard deviations of logarithms, so 0.1 means about 10%.
//
// # Model
//
// Between two readings of one window, which is a [Span],
//
//	rise = weight × usual rate × window's deviation × span's deviation + use elsewhere + rounding
//
// The usual rate is the account's long-run average. The two deviations are factors near 1, by which one window, and
// one span within it, cost more or less than that. The parts are estimated in this order:
//
//   - The weights come from a Poisson regression with a random effect for each window (regression.go). The weight of
//     cache reads is chosen by the error of one-step-ahead forecasts, which also measures the span's deviation
//     (backtest.go).
//   - The size is the mean, on a log scale, of what each day's use implies it to be. A change in it is found by
//     binary segmentation and a t-test (size.go, change.go).
//   - Use elsewhere is the hidden state of a Markov model, and counts only where its posterior probability is high
//     (hmm.go). What is left of each rise belongs to the requests of that span (attribution.go).
//   - After the last reading, the rate is an exponentially weighted mean of the recent spans (meter.go), and the guard
//     allows for its forecast error (estimate.go).
//
// # Assumptions
//
//   - Readings are whole percents, and may leave out the request that they came with.
//   - Deviations are log-normal and independent from day to day. Until an account has a history of its own, they are
//     taken to be as large as the largest seen in the real logs that simulations.md describes.
//   - Use elsewhere comes in episodes. If it always keeps step with the work here, it looks like a smaller window.
//   - A change of size that comes together with a change of models or client cannot be told from that change.
//
// docs/contributing/simulations.md says how well this holds on real logs.
package forecast
