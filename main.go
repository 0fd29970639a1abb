// Headroom is a terminal console for Amazon ECS and Fargate throttling.
package main

import (
	"os"

	"github.com/headroom/headroom/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
