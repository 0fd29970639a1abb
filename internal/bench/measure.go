package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// cost is what one run of a command took.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

// run runs a command on two threads and returns its cost and its output.
func run(command []string) (cost, []byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", threads))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return cost{}, nil, fmt.Errorf("%s: %w\n%s", command[0], err, &stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), peakBytes(state)}, output, nil
}

// measure runs the commands in turn, so that a busy spell slows them alike,
// and returns the median times and the highest peak of each.
func measure(runs int, commands ...[]string) ([]cost, error) {
	walls, cpus := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	costs := make([]cost, len(commands))
	for range runs {
		for i, command := range commands {
			c, _, err := run(command)
			if err != nil {
				return nil, err
			}
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
			costs[i] = cost{median(walls[i]), median(cpus[i]), max(costs[i].peakBytes, c.peakBytes)}
		}
	}
	return costs, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (c cost) print(name string) {
	fmt.Printf("%-28s %7.2f s wall %7.2f s CPU %6d MB peak\n", name, c.wall.Seconds(), c.cpu.Seconds(), c.peakBytes/1e6)
}

func (c cost) printShare(name string, of cost) {
	fmt.Printf("%-28s %7.2f   wall %7.2f   CPU\n", name, c.wall.Seconds()/of.wall.Seconds(), c.cpu.Seconds()/of.cpu.Seconds())
}
