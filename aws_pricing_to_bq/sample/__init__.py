"""An invented price list of any size, for the demo, the tests and the benchmarks. No price here is AWS's."""
