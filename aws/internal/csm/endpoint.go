package csm

import (
	"context"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"

	"github.com/headroom/headroom/model"
)

// localAccount stands for the account when no credentials name it. Datagrams never do.
const localAccount = "local"

// awsHost matches the domains of AWS's own endpoints, in every partition.
var awsHost = regexp.MustCompile(`\.(amazonaws\.(com|com\.cn|eu)|api\.aws|api\.amazonwebservices\.(com\.cn|eu)|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)$`)

// endpoint is a host and, if it is given, a port. The zero value is AWS itself.
type endpoint struct{ host, port string }

func parseEndpoint(text string) endpoint {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(strings.ToLower(text))
	if err != nil {
		return endpoint{host: "unknown"}
	}
	switch host := strings.TrimSuffix(u.Hostname(), "."); {
	case host == "" || awsHost.MatchString(host):
		return endpoint{}
	case net.ParseIP(host).IsLoopback():
		return endpoint{"localhost", u.Port()}
	default:
		return endpoint{host, u.Port()}
	}
}

// is allows for the SDKs that leave the port out.
func (e endpoint) is(other endpoint) bool {
	return e.host == other.host && (e.port == other.port || e.port == "" || other.port == "")
}

// ownEndpoints returns where the calls of the profile's account go: to AWS, unless headroom itself reads from somewhere else.
func ownEndpoints(ctx context.Context, cfg aws.Config) []endpoint {
	own := []endpoint{parseEndpoint(aws.ToString(cloudtrail.NewFromConfig(cfg).Options().BaseEndpoint))}
	for _, source := range cfg.ConfigSources {
		settings, ok := source.(interface {
			GetServiceBaseEndpoint(ctx context.Context, sdkID string) (string, bool, error)
		})
		if !ok || own[0] == (endpoint{}) {
			continue
		}
		if forECS, found, _ := settings.GetServiceBaseEndpoint(ctx, "ECS"); found {
			own = append(own, parseEndpoint(forECS))
		}
	}
	return own
}

// Each other endpoint is shown as an account, so their number and their names are bounded.
const mostEndpoints, longestHost = 20, 100

// accounts says to which account a call belongs, by the endpoint that it went to.
type accounts struct {
	own      []endpoint
	signedIn string
	others   []endpoint
}

func (a *accounts) of(fqdn string) string {
	to := parseEndpoint(fqdn)
	switch {
	case fqdn == "" || slices.ContainsFunc(a.own, to.is):
		return a.signedIn
	case to == endpoint{}:
		return localAccount // some account at AWS, but not the one that headroom reads
	case slices.Contains(a.others, to):
	case len(a.others) < mostEndpoints && len(fqdn) <= longestHost:
		a.others = append(a.others, to)
	default:
		to = endpoint{host: "other"}
	}
	return model.OtherEndpoint + strings.TrimSuffix(net.JoinHostPort(to.host, to.port), ":")
}
