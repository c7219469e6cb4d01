tessera_library(cli tessera_kit tessera_jobfile tessera_order)
tessera_program(tessera bin main.cpp tessera_cli)
tessera_alias(tessera bin llsubmit llq llcancel llhold llbgstatus llmkres llqres llbind llrmres bg_console)
# In a folder of their own, so that they never shadow a real Slurm.
tessera_alias(tessera libexec/tessera/slurm sbatch squeue scancel sinfo scontrol)

# See leave_descriptors() in main.cpp.
set(add_descriptors _ZN6google8protobuf8internal20AddDescriptorsRunnerC1EPKNS1_15DescriptorTableE)
target_link_options(tessera PRIVATE LINKER:--wrap=${add_descriptors},--defsym=__wrap_${add_descriptors}=leave_descriptors)

# Loading the C library takes a quarter of an everyday command's time. A sanitizer's runtime cannot be static.
target_link_options(tessera PRIVATE $<$<CONFIG:Release>:-static>)
