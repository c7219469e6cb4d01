tessera_library(order tessera_hw)
