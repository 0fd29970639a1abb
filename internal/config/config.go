// Package config reads the optional TOML settings file.
package config

import (
	"bytes"
	"cmp"
	_ "embed" // for Template
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/internal/suggest"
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
	EKSOnly       bool                 `toml:"eks_only"`
	PodsPerSecond float64              `toml:"pods_per_second"`
	History       *bool                `toml:"history"`
	HistoryDays   *float64             `toml:"history_days"`
	HistoryMB     *float64             `toml:"history_mb"`
	Limits        []limitEntry         `toml:"limits"`
	Buckets       []bucketEntry        `toml:"buckets"`
	Actions       map[string]quotas.ID `toml:"actions"`
	Aliases       map[string]string    `toml:"aliases"`
	Tools         map[string]string    `toml:"tools"`
}

type limitEntry struct {
	Account string    `toml:"account"`
	Region  string    `toml:"region"`
	Bucket  quotas.ID `toml:"bucket"`
	Limit   string    `toml:"limit"`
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
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

func parse(text []byte) (Config, error) {
	var f file
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return Config{}, fmt.Errorf("line %d: unknown key %q%s; `headroom config` prints every key",
			line, strings.Join(key, "."), suggest.Hint(key[len(key)-1], keys(reflect.TypeFor[file]())))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return Config{}, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(malformed.Error(), "toml: "))
	}
	if err != nil {
		return Config{}, err
	}
	rules, err := f.rules()
	limits, limitsErr := f.historyLimits()
	if bad, ok := errors.AsType[*valueError](cmp.Or(f.check(), err, limitsErr)); ok {
		return Config{}, fmt.Errorf("line %d: %w", lineOf(text, bad.place), bad.cause)
	}
	return Config{
		Settings: f.Settings, Rules: rules, Aliases: f.aliases(), Tools: f.Tools, NoHistory: f.History != nil && !*f.History, History: limits,
	}, err
}

// keys lists the TOML keys of a struct and of the structs inside it.
func keys(t reflect.Type) []string {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var all []string
	for field := range t.Fields() {
		if key := field.Tag.Get("toml"); key != "" {
			all = append(all, key)
		}
		all = append(all, keys(field.Type)...)
	}
	return all
}
