find_package(CLI11 REQUIRED)

tessera_library(kit tessera_protocol tessera_partition)
target_link_libraries(tessera_kit PRIVATE CLI11::CLI11)
target_compile_definitions(tessera_kit PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
# Its explicit instantiations must not follow uses of them.
set_source_files_properties(static_fmt.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
