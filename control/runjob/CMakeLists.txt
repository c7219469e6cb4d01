tessera_library(runjob tessera_cli tessera_launch tessera_mapping tessera_order)

tessera_program(tessera-rank libexec/tessera rank_main.cpp tessera_launch)
tessera_program(runjob bin main.cpp tessera_runjob)
tessera_program(tessera-srun libexec/tessera srun/main.cpp tessera_runjob)
tessera_alias(tessera-srun libexec/tessera/slurm srun)
add_dependencies(runjob tessera-rank)
add_dependencies(tessera-srun tessera-rank)
# Every rank starts it, and loading shared libraries would be most of its work.
target_link_options(tessera-rank PRIVATE $<$<CONFIG:Release>:-static>)
