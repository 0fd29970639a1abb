package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
)

// The shape of the generated trail.
const (
	trailFiles     = 150
	recordsPerFile = 2000
	roles          = 40
	account        = "111122223333"
	ecsOneIn       = 3
	// Each Region gets a file this often, which makes about 14 ECS calls a second in it.
	deliveryInterval = 48 * time.Second
)

var (
	trailStart = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	regions    = []string{"us-east-1", "eu-west-1"}
	userAgents = []string{
		"Boto3/1.35.20 md/Botocore#1.35.20 ua/2.0 os/linux#6.1.0 lang/python#3.12.4 cfg/retry-mode#legacy",
		"aws-sdk-go-v2/1.32.2 os/linux lang/go#1.23.2 md/GOOS#linux md/GOARCH#amd64",
		"APN/1.0 HashiCorp/1.0 Terraform/1.9.7 terraform-provider-aws/5.70.0 aws-sdk-go-v2/1.32.2",
		"aws-cli/2.18.5 md/awscrt#0.22.0 ua/2.0 os/linux#6.8.0 lang/python#3.12.6",
	}
)

// operation is a kind of call. Its request has one verb, for a 32-digit ID.
type operation struct{ service, name, request string }

var ecsOperations = []operation{
	{"ecs", "DescribeTasks", `{"cluster":"prod","tasks":["%s"]}`},
	{"ecs", "DescribeTasks", `{"cluster":"batch","tasks":["%s"]}`},
	{"ecs", "DescribeServices", `{"cluster":"prod","services":["web-%.2s"]}`},
	{"ecs", "DescribeServices", `{"cluster":"prod","services":["api-%.2s","worker"]}`},
	{"ecs", "ListTasks", `{"cluster":"prod","serviceName":"web-%.2s"}`},
	{"ecs", "DescribeTaskDefinition", `{"taskDefinition":"web-%.2s:14"}`},
	{"ecs", "DescribeClusters", `{"clusters":["team-%.1s"]}`},
	{"ecs", "ListTagsForResource", `{"resourceArn":"arn:aws:ecs:us-east-1:111122223333:task/prod/%s"}`},
	{"ecs", "StopTask", `{"cluster":"batch","task":"%s"}`},
	{"ecs", "RunTask", `{"cluster":"batch","count":1,"launchType":"FARGATE","taskDefinition":"job:3","clientToken":"%s"}`},
}

var otherOperations = []operation{
	{"ec2", "DescribeNetworkInterfaces", `{"networkInterfaceIdSet":{"items":[{"networkInterfaceId":"eni-%.17s"}]},"filterSet":{}}`},
	{"sts", "AssumeRole", `{"roleArn":"arn:aws:iam::111122223333:role/app","roleSessionName":"%s"}`},
	{"kms", "Decrypt", `{"encryptionAlgorithm":"SYMMETRIC_DEFAULT","encryptionContext":{"object":"%s"}}`},
	{"logs", "CreateLogStream", `{"logGroupName":"/ecs/web","logStreamName":"web/app/%s"}`},
	{"ecr", "BatchGetImage", `{"repositoryName":"web","imageIds":[{"imageTag":"%.12s"}]}`},
	{"ssm", "GetParameters", `{"names":["/prod/web/%.8s"],"withDecryption":true}`},
}

// delivery makes the records of one file. The same number always gives the same records.
type delivery struct {
	random *rand.Rand
	region string
	start  time.Time
}

func newDelivery(number int) delivery {
	return delivery{
		random: rand.New(rand.NewPCG(1, uint64(number))),
		region: regions[number%len(regions)],
		start:  trailStart.Add(time.Duration(number/len(regions)) * deliveryInterval),
	}
}

func (d delivery) hex() string {
	return fmt.Sprintf("%016x%016x", d.random.Uint64(), d.random.Uint64())
}

func (d delivery) uuid() string {
	h := d.hex()
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

// records returns the file's records, in no order of time.
func (d delivery) records(yield func(*record) bool) {
	const throttledOneIn, sessionsPerRole = 100, 5
	for range recordsPerFile {
		operations := otherOperations
		if d.random.IntN(ecsOneIn) == 0 {
			operations = ecsOperations
		}
		r := record{operation: operations[d.random.IntN(len(operations))], role: d.random.IntN(roles), account: account, region: d.region}
		seed := uint64(r.role*sessionsPerRole + d.random.IntN(sessionsPerRole))
		r.session = delivery{random: rand.New(rand.NewPCG(2, seed))}.hex()
		r.request, r.response = fmt.Sprintf(r.request, d.hex()), "null"
		if r.throttled = d.random.IntN(throttledOneIn) == 0; r.throttled {
			r.request = "null"
		} else if r.name == "RunTask" {
			r.response = fmt.Sprintf(`{"tasks":[{"taskArn":"arn:aws:ecs:%s:%s:task/batch/%s","launchType":"FARGATE",`+
				`"lastStatus":"PROVISIONING","cpu":"256","memory":"512"}],"failures":[]}`, d.region, account, d.hex())
		}
		r.time = d.start.Add(time.Duration(d.random.Int64N(int64(deliveryInterval))))
		if r.requestID, r.eventID = d.uuid(), d.uuid(); !yield(&r) {
			return
		}
	}
}

// trailRecords returns the records of so many deliveries, or only ECS's.
func trailRecords(deliveries int, ecsOnly bool) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for number := range deliveries {
			for r := range newDelivery(number).records {
				if (!ecsOnly || r.service == "ecs") && !yield(r) {
					return
				}
			}
		}
	}
}

// writeTrail writes gzipped delivery files under dir, laid out as CloudTrail does in S3.
func writeTrail(dir string, files int) (records int, err error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for number := range files {
		d := newDelivery(number)
		name := fmt.Sprintf("%s_CloudTrail_%s_%s_%.16s.json.gz", account, d.region, d.start.Format("20060102T1504Z"), d.hex())
		path := filepath.Join(dir, "AWSLogs", account, "CloudTrail", d.region, d.start.Format("2006/01/02"), name)
		group.Go(func() error {
			_, err := deliveryFormat.write(path, newDelivery(number).records)
			return err
		})
	}
	return files * recordsPerFile, group.Wait()
}
