# The site of the system's daemon. After a change: systemctl reload tessera
# `tessera check /etc/tessera/site.yaml` says what it means.

machines:
  - machine: fermi  # a built-in, or a file such as /etc/slurm/topology.conf

# operators: hpcadmin  # a group that may change hardware and bookings, besides root
