package host

import "ralph-loop/internal/jsondoc"

// object is a JSON object being written. It spares every stop the start-up cost of reflection.
type object []byte

// raw adds a field whose value is JSON already.
func (o object) raw(key string, value []byte) object {
	separator := byte(',')
	if len(o) == 0 {
		separator = '{'
	}
	return append(append(append(o, separator), jsondoc.Quote(key)+":"...), value...)
}

// text adds a string field, unless it is empty.
func (o object) text(key, value string) object {
	if value == "" {
		return o
	}
	return append(o.raw(key, nil), jsondoc.Quote(value)...)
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
