cmake_minimum_required(VERSION 3.20)
project(shapes C)

find_package(spirv2ll REQUIRED)

add_executable(shapes main.c)
spirv2ll_add_shaders(shapes SOURCES power.comp NAME square DEFINES EXPONENT=2 INCLUDE_DIRS include)
spirv2ll_add_shaders(shapes SOURCES power.comp NAME cube DEFINES EXPONENT=3 INCLUDE_DIRS include)
