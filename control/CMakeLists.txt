# Loading libprotobuf takes longer than all the rest of an everyday command.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)

add_subdirectory(protocol)
add_subdirectory(kit)
add_subdirectory(site)
add_subdirectory(scheduler)
add_subdirectory(offline)
add_subdirectory(jobfile)
add_subdirectory(cli)
