// Package wire turns values into bytes for a worker or the cache. Equal values give equal bytes, so the bytes can serve as a key.
package wire

import (
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"
)

// Codec writes and reads CBOR. It is safe for concurrent use.
type Codec struct {
	encoder cbor.EncMode
	decoder cbor.DecMode
}

// New returns a codec. The types are those that values may hold in an interface.
func New(types ...reflect.Type) Codec {
	const firstPrivateTag = 1 << 16
	tags := cbor.NewTagSet()
	for i, held := range types {
		// Each type has its own number, so this cannot fail.
		_ = tags.Add(cbor.TagOptions{EncTag: cbor.EncTagRequired, DecTag: cbor.DecTagRequired}, held, uint64(firstPrivateTag+i))
	}
	encoder, _ := cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncModeWithTags(tags)
	decoder, _ := cbor.DecOptions{
		UTF8:             cbor.UTF8DecodeInvalid,
		MaxNestedLevels:  math.MaxInt16,
		MaxArrayElements: math.MaxInt32,
		MaxMapPairs:      math.MaxInt32,
	}.DecModeWithTags(tags)
	return Codec{encoder, decoder}
}

// Encode writes a value's exported fields.
func (c Codec) Encode(value any) ([]byte, error) { return c.encoder.Marshal(value) }

// Decode is the inverse of Encode.
func (c Codec) Decode(data []byte, value any) error { return c.decoder.Unmarshal(data, value) }
