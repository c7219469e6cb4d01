# Defines Tessera::partition (the engine), Tessera::mapping (the mapper) and Tessera::hw, which both use.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)
find_dependency(yaml-cpp)

include(${CMAKE_CURRENT_LIST_DIR}/TesseraTargets.cmake)
