//go:build !unix

package main

import "os"

// peakBytes is measured only on Unix.
func peakBytes(*os.ProcessState) int64 { return 0 }
