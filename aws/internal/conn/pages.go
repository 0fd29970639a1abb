package conn

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

// PageTokens are the tokens that one listing has been given. The zero value has none.
type PageTokens struct{ given map[string]bool }

// Check fails if a page's token has come before: following it would never end.
func (p *PageTokens) Check(action string, token *string) error {
	text := sdk.ToString(token)
	if text == "" {
		return nil
	}
	if p.given[text] {
		return &fault.Fault{Kind: fault.Outage, Action: action, Text: action + " keeps returning the same page token, so the rest of its results cannot be read"}
	}
	if p.given == nil {
		p.given = map[string]bool{}
	}
	p.given[text] = true
	return nil
}

// paginator is a pointer to one of the SDK's paginators, P, which gives pages of type Page.
type paginator[P, Page, Options any] interface {
	*P
	NextPage(context.Context, ...func(Options)) (Page, error)
}

// NextPageOf returns a paginator's NextPage, made to fail if a page's token has come before. The SDK would
// follow such a token for ever, or take its page for the last. After any failure it asks for the same page again.
func NextPageOf[P, Page, Options any, PP paginator[P, Page, Options]](pages PP, action string, token func(Page) *string) func(context.Context) (Page, error) {
	var tokens PageTokens
	return func(ctx context.Context) (Page, error) {
		before := *pages
		page, err := pages.NextPage(ctx)
		if err == nil {
			err = tokens.Check(action, token(page))
		}
		if err != nil {
			*pages = before
		}
		return page, err
	}
}
