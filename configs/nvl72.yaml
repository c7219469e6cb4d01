# Eight GB200 NVL72 racks. Each rack is one NVLink domain: 18 compute trays of four GPUs.
name: nvl72
block:
  # A job lies within the smallest aligned group of racks that can hold it. To keep two trays of each rack
  # as spares, plan with [16, 32, 64, 128].
  block_sizes: [18, 36, 72, 144]
  blocks:
    - {block: rack01, nodes: "gb[001-018]"}
    - {block: rack02, nodes: "gb[019-036]"}
    - {block: rack03, nodes: "gb[037-054]"}
    - {block: rack04, nodes: "gb[055-072]"}
    - {block: rack05, nodes: "gb[073-090]"}
    - {block: rack06, nodes: "gb[091-108]"}
    - {block: rack07, nodes: "gb[109-126]"}
    - {block: rack08, nodes: "gb[127-144]"}
