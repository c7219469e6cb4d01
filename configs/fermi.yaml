# Copy this file, edit it, and give its path to --machine. docs/bluegene.md has every key.
name: fermi
description: CINECA's Blue Gene/Q of 10 racks and 10,240 nodes

bgq:
  floor: 5x2            # rows x columns of racks; R31 is in row 3, column 1
  midplanes: 1x5x2x2    # A x B x C x D

  # The ring through R00-M0 in each dimension, in the order of its cables. The other rings are shifted copies.
  rings:
    B: [R00, R20, R40, R30, R10]    # folded, so that no cable spans the room
    C: [R00, R01]
    D: [R00-M0, R00-M1]

  # Whether a block may run its cables through midplanes that are not its own.
  pass_through: false

  # The node boards of each midplane that are cabled to each I/O drawer of its rack.
  drawers:
    ID: [N00, N04, N08, N12]
  smallest_block: 128

  except:
    - racks: [R11, R31]
      drawers:
        ID: [N00, N02, N04, N06]
        IC: [N08, N10, N12, N14]
      smallest_block: 64

# A job that names no class gets the first that fits.
classes:
  - {name: debug, max_nodes: 128, max_time: "0:30:00", default_time: "0:30:00", priority: 70}
  - {name: longdebug, max_nodes: 512, max_time: "2:00:00", default_time: "2:00:00", priority: 60}
  - {name: special, min_nodes: 2560, max_time: "24:00:00", default_time: "6:00:00", torus_midplanes: [5, 10, 20]}
  - {name: parallel, max_nodes: 8192, max_time: "48:00:00", default_time: "6:00:00"}
  - {name: keyproject, max_time: unlimited, default_time: "24:00:00", priority: 80, by_name: true}
