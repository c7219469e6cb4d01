tessera_library(offline tessera_kit tessera_jobfile tessera_survey)

tessera_program(tessera-place libexec/tessera main.cpp tessera_offline)
tessera_alias(tessera-place libexec/tessera tessera-check tessera-show)
