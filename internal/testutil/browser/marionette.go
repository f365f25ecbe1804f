//go:build browser

package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"
)

// A marionette speaks Firefox's own protocol, in which a message is its length, a colon and JSON.
type marionette struct {
	connection net.Conn
	reader     *bufio.Reader
	calls      int
}

func dialMarionette(address string) (*marionette, error) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	m := &marionette{connection: connection, reader: bufio.NewReader(connection)}
	_, err = m.read() // its greeting
	return m, err
}

func (m *marionette) read() ([]byte, error) {
	var length int
	_ = m.connection.SetDeadline(time.Now().Add(3 * time.Minute)) // only a closed connection refuses
	if _, err := fmt.Fscanf(m.reader, "%d:", &length); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err := io.ReadFull(m.reader, message)
	return message, err
}

// call sends a command with its parameters, which are a JSON object, and returns the value of the answer.
func (m *marionette) call(command, parameters string) (json.RawMessage, error) {
	m.calls++
	request := fmt.Sprintf("[0,%d,%q,%s]", m.calls, command, parameters)
	if _, err := fmt.Fprintf(m.connection, "%d:%s", len(request), request); err != nil {
		return nil, err
	}
	message, err := m.read()
	var answer [4]json.RawMessage // its type, its number, an error and a result
	var result struct{ Value json.RawMessage }
	if err != nil {
		return nil, err
	} else if err = json.Unmarshal(message, &answer); err != nil {
		return nil, err
	} else if string(answer[2]) != "null" {
		return nil, fmt.Errorf("%s: %s", command, answer[2])
	}
	err = json.Unmarshal(answer[3], &result)
	return result.Value, err
}

func (m *marionette) do(command, parameters string) error {
	_, err := m.call(command, parameters)
	return err
}
