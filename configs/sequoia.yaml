# Copy this file, edit it, and give its path to --machine. docs/bluegene.md has every key.
name: sequoia
description: Livermore's Blue Gene/Q of 96 racks and 98,304 nodes

bgq:
  floor: 12x8           # rows x columns of racks; RB7 is in row 11, column 7
  midplanes: 4x3x4x4    # A x B x C x D

  # The ring through R00-M0 in each dimension, in the order of its cables. The other rings are shifted copies.
  rings:
    A: [R00, R60, R90, R30]    # folded, so that no cable spans the room
    B: [R00, R10, R20]
    C: [R00, R02, R06, R04]
    D: [R00-M0, R00-M1, R01-M1, R01-M0]

  # Whether a block may run its cables through midplanes that are not its own.
  pass_through: true

  # The node boards of each midplane that are cabled to each I/O drawer of its rack.
  drawers:
    ID: [N00, N04, N08, N12]
  smallest_block: 32

# A job that names no class gets the first that fits.
classes:
  - {name: pdebug, max_nodes: 1024, max_time: "1:00:00", default_time: "1:00:00", priority: 60}
  - {name: pbatch, max_time: "24:00:00", default_time: "6:00:00"}
  - {name: reserved, max_time: unlimited, default_time: "24:00:00", by_name: true}
