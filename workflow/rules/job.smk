# Each stage's rule is this one with an output of its own.


# A cluster profile allows one lane, which tells Snakemake that a batch runs its jobs one after another.
resource_scopes:
    lane="local",


rule job:
    input:
        needs,
    output:
        "{work}/job/{job}.npz",
    log:
        "{work}/logs/{job}.log",
    params:
        command=command,
    threads: lambda wildcards: planned(wildcards).threads
    resources:
        mem_mb=memory_request,
        runtime=minutes_request,
        lane=1,
    priority: lambda wildcards: planned(wildcards).seconds
    group:
        batch
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} {threads} > {log:q} 2>&1"
