cmake_minimum_required(VERSION 3.25)
project(Tessera VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Control system for machines where it matters which nodes a job gets")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# GCC 12 reports overlaps that cannot happen inside std::string's operator+ (GCC bug 105651).
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# Placement counts bits all the time, and without the instruction each count is a library call. Every
# x86-64 processor since 2008 has it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()
add_link_options(LINKER:--as-needed)

include(CTest)
include(cmake/targets.cmake)

find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

add_custom_target(generated)  # headers that must exist before the sources can be linted
add_custom_target(programs)   # what is installed, without the tests

add_subdirectory(hw)
add_subdirectory(partition)
add_subdirectory(runjob/launch)
add_subdirectory(runjob/order)
add_subdirectory(runjob/mapping)
add_subdirectory(db)
add_subdirectory(control)
add_subdirectory(examples)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
