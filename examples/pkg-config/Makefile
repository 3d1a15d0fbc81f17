# PKG_CONFIG_PATH has the installation's lib/pkgconfig.
CFLAGS += -O2 -Wall -Wextra $(shell pkg-config --cflags spirv2ll)
LDLIBS += $(shell pkg-config --libs spirv2ll) -Wl,-rpath,$(shell pkg-config --variable=prefix spirv2ll)/lib

main: main.c
