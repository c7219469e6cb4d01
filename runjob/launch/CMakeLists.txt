tessera_library(launch tessera_hw)
