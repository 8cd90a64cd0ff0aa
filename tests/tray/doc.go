// Package tray reads and clicks the real tray item over a private D-Bus.
package tray
