package athena

import (
	"context"
	"errors"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/source"
)

// schema finds the table's columns and partitions: from its metadata, or else from the free information schema.
func (t *athenaTable) schema(ctx context.Context) (schema, error) {
	found, undescribed := t.metadata(ctx)
	if undescribed == nil || ctx.Err() != nil {
		return found, undescribed
	}
	found = schema{}
	id, _, err := t.run(ctx, columnsQuery(t.database, t.name))
	if err == nil {
		err = t.results(ctx, id, func(rows []row) error {
			for _, r := range rows {
				found[strings.ToLower(r["column_name"])] = column{
					kind: strings.ToLower(r["data_type"]), partition: true, doubtful: r["extra_info"] != "partition key",
				}
			}
			return nil
		})
	}
	if f, ok := errors.AsType[*fault.Fault](err); err != nil && (!ok || f.Code != queryFailed) {
		return nil, err
	}
	if _, ok := found["eventtime"]; !ok {
		t.undescribed = undescribed
		return usualSchema(), nil
	}
	return found, nil
}

func (t *athenaTable) metadata(ctx context.Context) (schema, error) {
	found := schema{}
	err := conn.Quick(t.retry.Session).Do(ctx, conn.Request{Action: metadataAction, Send: func(ctx context.Context) error {
		out, err := t.client.GetTableMetadata(ctx, &athena.GetTableMetadataInput{
			CatalogName: new("AwsDataCatalog"), DatabaseName: &t.database, TableName: &t.name, WorkGroup: conn.Optional(t.options.Workgroup),
		})
		if err != nil {
			return err
		}
		m := out.TableMetadata
		if m == nil || len(m.Columns)+len(m.PartitionKeys) == 0 {
			return fault.Refusal("Athena lists no columns for the table")
		}
		if len(m.Columns) == 0 {
			found = usualSchema()
		}
		for i, c := range slices.Concat(m.Columns, m.PartitionKeys) {
			name := strings.ToLower(sdk.ToString(c.Name))
			found[name] = column{
				kind: strings.ToLower(sdk.ToString(c.Type)), partition: i >= len(m.Columns), format: m.Parameters["projection."+name+".format"],
				injected: strings.EqualFold(m.Parameters["projection."+name+".type"], "injected"),
			}
		}
		return nil
	}})
	return found, err
}

// Probe checks that the query can be written for the table. It does not run it.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	t := newAthenaTable(j, conn.Quick(j.Session))
	columns, err := t.metadata(ctx)
	if err != nil {
		return source.Finding{}, err
	}
	in := scopeOf(j, j.Session.Now())
	_, pruned, err := countingQuery(t.database, t.name, columns, in)
	if err == nil && !columns.showsThrottles() {
		err = fault.Refusal("the table has no errorcode column, so it does not show which calls were throttled")
	}
	details := []string{"The table is partitioned by date. No query was run, because AWS bills for each."}
	if !pruned {
		details = []string{"The table has no date partitions, so a query scans all of it. headroom asks before it runs one, unless you pass --scan-all. No query was run."}
	}
	return source.Finding{Detail: strings.Join(slices.Concat(details, columns.lacks(), columns.injectionNotes(in)), " ")}, err
}
