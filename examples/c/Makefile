# For another machine: make CC=aarch64-linux-gnu-gcc SHADERFLAGS="--triple aarch64-linux-gnu"
SPIRV2LL ?= spirv2ll
CFLAGS ?= -O2 -Wall -Wextra
LDLIBS = -lm -pthread

shaders = saxpy histogram
vpath %.spvasm ..
vpath %.comp ../shaders

main: main.o $(shaders:=.o)
main.o: $(shaders:=.h)

# The output's extension picks an object or a header.
translate = $(SPIRV2LL) $< --target cpu $(SHADERFLAGS) -o $@
%.o: %.spvasm; $(translate)
%.h: %.spvasm; $(translate)
%.o: %.comp; $(translate)
%.h: %.comp; $(translate)

.PHONY: clean
clean:
	$(RM) main main.o $(shaders:=.o) $(shaders:=.h)
