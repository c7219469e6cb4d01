tessera_library(partition tessera_hw)
