package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func report(path string) []string { return []string{binary, "report", "--format", "json", path} }

// readAlone is this program, doing only what count does.
func readAlone(path string) []string { return []string{os.Args[0], "--read", path} }

// count reads an input with no model behind the reader, and prints what it held.
func count(path string) error {
	var input model.Input
	err := trail.ReadFiles(context.Background(), []string{path}, trail.Options{}, func(b model.Batch) error {
		input.Records, input.Malformed = input.Records+b.Input.Records, input.Malformed+b.Input.Malformed
		return nil
	})
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(input)
}

// checkRecords fails unless an input reads as so many sound records. It leaves the input in the page cache.
func checkRecords(path string, records int) error {
	var got model.Input
	if err := answer(readAlone(path), &got); err != nil {
		return err
	}
	if got != (model.Input{Records: records}) {
		return fmt.Errorf("read %+v, of %d records", got, records)
	}
	return nil
}

// reportedCalls returns how many ECS calls a report counts.
func reportedCalls(path string) (calls int, err error) {
	var result struct {
		Buckets []struct {
			ID     quotas.ID
			Demand int
		}
	}
	err = answer(report(path), &result)
	for _, bucket := range result.Buckets {
		if !bucket.ID.Fargate() {
			calls += bucket.Demand
		}
	}
	return calls, err
}

// answer decodes the JSON that a command prints. It must be small, since a child's peak memory starts at this process's.
func answer(command []string, v any) error {
	var output bytes.Buffer
	if _, err := run(command, &output); err != nil {
		return err
	}
	return json.Unmarshal(output.Bytes(), v)
}
