# Defines spirv2ll::spirv2ll for the C library, spirv2ll::command for the command, and spirv2ll_add_shaders.
if(NOT TARGET spirv2ll::spirv2ll)
  get_filename_component(_spirv2ll_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(spirv2ll::spirv2ll SHARED IMPORTED)
  set_target_properties(spirv2ll::spirv2ll PROPERTIES
    IMPORTED_LOCATION "${_spirv2ll_prefix}/lib/libspirv2ll.so"
    IMPORTED_SONAME libspirv2ll.so
    INTERFACE_INCLUDE_DIRECTORIES "${_spirv2ll_prefix}/include")
  add_executable(spirv2ll::command IMPORTED)
  set_target_properties(spirv2ll::command PROPERTIES IMPORTED_LOCATION "${_spirv2ll_prefix}/bin/spirv2ll")
endif()

if(CMAKE_VERSION VERSION_LESS 3.20)
  function(spirv2ll_add_shaders)
    message(FATAL_ERROR "spirv2ll_add_shaders needs CMake 3.20 or later")
  endfunction()
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20) # for depfiles with absolute paths

# spirv2ll_add_shaders(TARGET SOURCES FILE... [NAME NAME] [CPU NAME] [TRIPLE TRIPLE]
#                      [DEFINES NAME[=VALUE]...] [INCLUDE_DIRS DIR...] [OPTIONS FLAG...])
#
# Compiles each source into the target, which can then include its header: blur.h for blur.comp.
# NAME gives one source another name, for its header and its C names, so that it can be added again with other options.
function(spirv2ll_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;CPU;TRIPLE" "SOURCES;DEFINES;INCLUDE_DIRS;OPTIONS")
  list(LENGTH arg_SOURCES count)
  if(count EQUAL 0 OR DEFINED arg_UNPARSED_ARGUMENTS OR (DEFINED arg_NAME AND count GREATER 1))
    message(FATAL_ERROR "spirv2ll_add_shaders takes a target, then SOURCES, of which there is one if it has a NAME")
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT DEFINED arg_TRIPLE)
    message(FATAL_ERROR "spirv2ll_add_shaders needs a TRIPLE, such as aarch64-linux-gnu, to compile for another machine")
  endif()

  set(flags --target cpu ${arg_OPTIONS})
  foreach(key CPU TRIPLE)
    if(DEFINED arg_${key})
      string(TOLOWER ${key} flag)
      list(APPEND flags "--${flag}=${arg_${key}}")
    endif()
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND flags "--define=${define}")
  endforeach()
  foreach(dir IN LISTS arg_INCLUDE_DIRS)
    get_filename_component(dir "${dir}" ABSOLUTE)
    list(APPEND flags "--include-dir=${dir}")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.shaders")
  file(MAKE_DIRECTORY "${folder}")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    string(REGEX REPLACE "(\\.(comp|cl|glsl|hlsl|slang|wgsl|mlir|spv|spvasm))+$" "" name "${name}")
    if(DEFINED arg_NAME)
      set(name "${arg_NAME}")
    endif()
    string(MAKE_C_IDENTIFIER "${name}_" prefix)
    foreach(output "${folder}/${name}.o" "${folder}/${name}.h")
      add_custom_command(OUTPUT "${output}"
        COMMAND spirv2ll::command "${source}" ${flags} "--prefix=${prefix}" --depfile "${output}.d" -o "${output}"
        DEPENDS "${source}" spirv2ll::command
        DEPFILE "${output}.d"
        VERBATIM)
      target_sources(${target} PRIVATE "${output}")
    endforeach()
  endforeach()

  # Through properties, since target_link_libraries cannot be called both with a keyword and without.
  find_package(Threads REQUIRED)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Threads::Threads m)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Threads::Threads m)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()

cmake_policy(POP)
