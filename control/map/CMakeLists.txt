pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

tessera_library(map tessera_kit tessera_mapping tessera_order PkgConfig::hwloc)

tessera_program(tessera-map libexec/tessera main.cpp tessera_map)
tessera_alias(tessera-map libexec/tessera tessera-prefer)
