# A torus of 1x1x2x2 midplanes, not rotated. There is no script: the step is runjob itself.
#
# @ job_name = shape
# @ job_type = bluegene
# @ bg_shape = 1x1x2x2
# @ bg_rotate = false
# @ bg_connectivity = Torus
# @ wall_clock_limit = 5:00
# @ output = $(job_name).$(jobid).out
# @ error = $(output)
# @ executable = runjob
# @ arguments = --np 1 : printenv TESSERA_SHAPE TESSERA_TORUS
# @ queue
