# Builds against an installed Tessera:
#   cmake -S examples/embed -B /tmp/embed -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/embed
cmake_minimum_required(VERSION 3.25)
project(Embed LANGUAGES CXX)

find_package(Tessera REQUIRED)

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE Tessera::partition)

add_executable(map map.cpp)
target_link_libraries(map PRIVATE Tessera::mapping)
