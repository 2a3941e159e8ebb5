# The aggregation renders every table, figure and page. Delivery then copies them into the study's folder, and
# declares none of them as outputs, because Snakemake would delete whatever it found under their names.


use rule job as report with:
    output:
        report(
            directory("{work}/report/{job}"),
            patterns=["figures/{figure}.png"],
            caption="../report/figure.rst",
            category=lambda wildcards: planned(wildcards).label,
            labels={"figure": "{figure}"},
        ),
    params:
        command=command,
        captions=captions,


localrules:
    deliver,
    copy_to_docs,


use rule job as deliver with:
    output:
        touch("{work}/run/deliver/{job}.done"),


use rule job as copy_to_docs with:
    output:
        touch("{work}/run/copy_to_docs/{job}.done"),
