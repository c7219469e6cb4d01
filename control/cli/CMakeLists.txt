tessera_library(cli tessera_kit tessera_jobfile tessera_order)
tessera_program(tessera bin main.cpp tessera_cli)
tessera_alias(tessera bin llsubmit llq llcancel llhold llbgstatus llmkres llqres llbind llrmres bg_console)
# In a folder of their own, so that they never shadow a real Slurm.
tessera_alias(tessera libexec/tessera/slurm sbatch squeue scancel sinfo scontrol)
