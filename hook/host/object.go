package host

import "github.com/tidwall/gjson"

// object is a JSON object being written. It spares every stop the start-up cost of reflection.
type object []byte

// raw adds a field whose value is JSON already.
func (o object) raw(key string, value []byte) object {
	separator := byte(',')
	if len(o) == 0 {
		separator = '{'
	}
	return append(append(gjson.AppendJSONString(append(o, separator), key), ':'), value...)
}

// text adds a string field, unless it is empty.
func (o object) text(key, value string) object {
	if value == "" {
		return o
	}
	return gjson.AppendJSONString(o.raw(key, nil), value)
}

// closed returns an object that has at least one field.
func (o object) closed() []byte { return append(o, '}') }

// line returns the object as a hook's output, or nothing if it has no field.
func (o object) line() []byte {
	if len(o) == 0 {
		return nil
	}
	return append(o.closed(), '\n')
}
