# CROW5, the hierarchical hypercube of Borštnik, Hodošček and Janežič: 16 two-processor hosts as a 5-cube.
# A node is a processor. Speeds are in Mb/s.
#
# Its two rivals have a switch and no direct links: make the second dimension {size: 2, via: fallback},
# and leave the fallback's speed at 100 or raise it to 1000.
name: crow5
ghc:
  hosts: crow[01-16]
  nodes: crow[01-16]-cpu[0-1]
  dimensions:
    - {size: 2, speed: 2660, via: bus}
    - {size: 2, speed: 1000}  # a point-to-point link between crow01 and crow02, and so on
    - {size: 2, via: fallback}
    - {size: 2, via: fallback}
    - {size: 2, via: fallback}
  fallback: {name: ether, speed: 100}
