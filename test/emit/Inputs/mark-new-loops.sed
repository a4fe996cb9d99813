# Calls RAN() at the end of each block's new loops, on a line that is there already.
/^ *} else$/{N;/\n#/s/^/RAN();/}
