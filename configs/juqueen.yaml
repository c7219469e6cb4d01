# Copy this file, edit it, and give its path to --machine. docs/bluegene.md has every key.
name: juqueen
description: Juelich's Blue Gene/Q of 28 racks and 28,672 nodes

bgq:
  floor: 7x4            # rows x columns of racks; R63 is in row 6, column 3
  midplanes: 2x7x2x2    # A x B x C x D

  # The ring through R00-M0 in each dimension, in the order of its cables. The other rings are shifted copies.
  rings:
    A: [R00, R02]
    B: [R00, R20, R40, R60, R50, R30, R10]    # folded, so that no cable spans the room
    C: [R00, R01]
    D: [R00-M0, R00-M1]

  # Whether a block may run its cables through midplanes that are not its own.
  pass_through: true

  # The node boards of each midplane that are cabled to each I/O drawer of its rack.
  drawers:
    ID: [N00, N04, N08, N12]
  smallest_block: 32

# A job that names no class gets the first that fits.
classes:
  - {name: tiny, max_nodes: 64, max_time: "0:30:00", default_time: "0:30:00", priority: 60}
  - {name: small, max_nodes: 256, max_time: "12:00:00", default_time: "6:00:00"}
  - {name: large, min_nodes: 512, max_time: "24:00:00", default_time: "6:00:00"}
  - {name: reserved, max_time: unlimited, default_time: "24:00:00", by_name: true}
