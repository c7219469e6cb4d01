# The programs link yaml-cpp statically, to start fast. Embedders get the shared one.
find_library(YAML_CPP_ARCHIVE libyaml-cpp.a REQUIRED)
tessera_library(hw fmt::fmt $<BUILD_INTERFACE:${YAML_CPP_ARCHIVE}> $<INSTALL_INTERFACE:yaml-cpp>)

file(GLOB machines CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
tessera_embed(tessera_hw built_in_machines ${machines})
