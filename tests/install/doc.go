// Package install runs the install, uninstall and release scripts in a scratch
// home. Tests that compile Brimline afresh have the tag "release", and
// scripts/release-check.sh runs them.
package install
