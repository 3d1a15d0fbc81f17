package builtin

import "github.com/spirv2ll/spirv2ll/spirv"

func imageRows() map[spirv.Op]row { return nil }
