# Snakemake reads this on every run, beside any --profile.

# Outputs are named by digest and written atomically, so one that exists is current and whole.
rerun-triggers: mtime
ignore-incomplete: true
# Each study's folder has a lock of its own, which a killed run does not leave behind.
nolock: true
# The default scheduler takes longer over a thousand jobs than many of the jobs do.
scheduler: greedy
show-failed-logs: true
