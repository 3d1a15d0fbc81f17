module example.com/generate

go 1.26.0

require github.com/spirv2ll/spirv2ll v0.0.0

replace github.com/spirv2ll/spirv2ll => ../..
