// Package mcp serves Brimline's cached answers to agents over the Model Context Protocol.
package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

const maxLine = 1 << 20

// Serve answers one message a line, in order, until the input ends.
func (s *Server) Serve(in io.Reader, out io.Writer) error {
	lines := bufio.NewReaderSize(in, maxLine+len("\r\n"))
	replies := json.NewEncoder(out)
	replies.SetEscapeHTML(false)
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := len(bytes.TrimRight(line, "\r\n")) > maxLine
		for errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			_, err = lines.ReadSlice('\n')
		}
		var reply *response
		if tooLong {
			reply = failure(nil, protocol.INVALID_REQUEST, "The message is over 1 MiB.")
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			reply = s.handle(line)
		}
		if reply != nil {
			if err := replies.Encode(reply); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
