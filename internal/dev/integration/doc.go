// Package integration checks the feeds against programs that are not ours: moto, the AWS CLI,
// cfn-lint and Trino. Install them with .ci/install-integration and run `make integration`.
package integration
