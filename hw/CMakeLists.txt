tessera_library(hw fmt::fmt yaml-cpp)

file(GLOB machines CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
tessera_embed(tessera_hw built_in_machines ${machines})
