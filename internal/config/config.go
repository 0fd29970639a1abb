// Package config reads the optional TOML settings file.
package config

import (
	"bytes"
	"cmp"
	_ "embed" // for Template
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/quotas"
)

// maxSize is far above any real file, and keeps a wrong path from being read whole.
const maxSize = 1 << 20

// Template is a file with every key, commented out.
//
//go:embed template.toml
var Template string

// Settings are the keys that stand in for flags.
type Settings struct {
	Sources         []string `toml:"sources"`
	Profiles        []string `toml:"profiles"`
	Regions         []string `toml:"regions"`
	AthenaWorkgroup string   `toml:"athena_workgroup"`
	AthenaOutput    string   `toml:"athena_output"`
	ScanAll         bool     `toml:"scan_all"`
	TZ              string   `toml:"tz"`
	Redact          bool     `toml:"redact"`
	ASCII           bool     `toml:"ascii"`
	Mouse           bool     `toml:"mouse"`
	Bell            bool     `toml:"bell"`
	Webhook         string   `toml:"webhook"` // a secret
}

// Config is a checked settings file. The zero value is no file at all.
type Config struct {
	Settings
	Rules     quotas.Rules
	Aliases   map[string]string
	Tools     map[string]string
	NoHistory bool
	History   history.Limits
}

// file is the format on disk. Users keep these files: never rename or remove a key.
type file struct {
	Settings
	EKSOnly       bool              `toml:"eks_only"`
	PodsPerSecond float64           `toml:"pods_per_second"`
	History       *bool             `toml:"history"`
	HistoryDays   *float64          `toml:"history_days"`
	HistoryMB     *float64          `toml:"history_mb"`
	Limits        []limitEntry      `toml:"limits"`
	Buckets       []bucketEntry     `toml:"buckets"`
	Actions       map[string]string `toml:"actions"`
	Aliases       map[string]string `toml:"aliases"`
	Tools         map[string]string `toml:"tools"`
}

type limitEntry struct {
	Account string `toml:"account"`
	Region  string `toml:"region"`
	Bucket  string `toml:"bucket"`
	Limit   string `toml:"limit"`
}

type bucketEntry struct {
	ID      quotas.ID `toml:"id"`
	Name    string    `toml:"name"`
	Limit   string    `toml:"limit"`
	Actions []string  `toml:"actions"`
}

// DefaultPath is where the file is looked for, on every system; it is empty if there is no home folder.
func DefaultPath() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".config")
	}
	return filepath.Join(dir, "headroom", "config.toml")
}

// Load reads the file at path. A fault in it is reported with its line.
func Load(path string) (Config, error) {
	in, err := os.Open(path)
	if err != nil {
		return Config{}, err
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return Config{}, err
	}
	if len(text) > maxSize {
		return Config{}, fmt.Errorf("%s: a config file is at most %d bytes", path, maxSize)
	}
	config, err := parse(text)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, HideURLs(err, string(text)))
	}
	return config, nil
}

func parse(text []byte) (Config, error) {
	var f file
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return Config{}, explain(text, err)
	}
	rules, rulesErr := f.rules()
	limits, limitsErr := f.historyLimits()
	if err := cmp.Or(f.check(), f.misplacedWebhook(), rulesErr, limitsErr); err != nil {
		return Config{}, withLine(text, err)
	}
	return Config{
		Settings: f.Settings, Rules: rules, Aliases: f.aliases(), Tools: f.Tools, NoHistory: f.History != nil && !*f.History, History: limits,
	}, nil
}
