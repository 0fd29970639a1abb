package cloudwatch

// KnownSeries is for the tests that count requests.
var KnownSeries = knownSeries
