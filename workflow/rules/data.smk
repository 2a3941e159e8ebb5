# Download or generate each dataset, and store it in the form that every later job reads.


# Local, because a cluster's nodes often have no network.
rule download:
    output:
        touch("{work}/run/download/{job}.done"),
    log:
        "{work}/logs/{job}.log",
    params:
        command=command,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{params.command:q} {threads} 2>&1 | tee {log:q}"


use rule job as prepare with:
    output:
        "{work}/prepare/{job}.npz",


# The later jobs are named after the datasets' content, so they are planned once this is passed.
checkpoint plan:
    input:
        needs,
    output:
        touch("{work}/run/plan/{job}.done"),
    localrule: True
