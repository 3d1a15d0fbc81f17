# Defines the target spirv2ll::spirv2ll, for the C library.
if(NOT TARGET spirv2ll::spirv2ll)
  get_filename_component(_spirv2ll_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(spirv2ll::spirv2ll SHARED IMPORTED)
  set_target_properties(spirv2ll::spirv2ll PROPERTIES
    IMPORTED_LOCATION "${_spirv2ll_prefix}/lib/libspirv2ll.so"
    IMPORTED_SONAME libspirv2ll.so
    INTERFACE_INCLUDE_DIRECTORIES "${_spirv2ll_prefix}/include")
endif()
