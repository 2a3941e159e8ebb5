# The study of a user's own table.


rule select:
    """Choose the ordering, learner and size on a fold's training rows and score that, or choose on `all` rows."""
    input:
        dataset=outputs_for("dataset"),
        engine=outputs_for("engine"),
    output:
        "{work}/select/{dataset}.{fold}-{digest}.npz",
    log:
        "{work}/logs/{dataset}.{fold}-{digest}.log",
    params:
        script=script("select_features.py"),
        job=settings("protocol", "search", "fold"),
    threads: planned_threads
    resources:
        **REQUESTS,
    priority: ahead_of_points
    group:
        batch
    conda:
        ENVIRONMENT
    shell:
        "{params.script:q} {params.job:q} {threads} > {log:q} 2>&1"


rule explain:
    """The bias and variance of a learner in one fold, at each size along that fold's own order."""
    input:
        dataset=outputs_for("dataset"),
        selection=outputs_for("selection"),
        engine=outputs_for("engine"),
    output:
        "{work}/explain/{dataset}.{ordering}.{learner}.{fold}-{digest}.npz",
    log:
        "{work}/logs/{dataset}.{ordering}.{learner}.{fold}-{digest}.log",
    params:
        script=script("explain.py"),
        job=settings("protocol", "ordering", "learner", "sizes", "fold"),
    threads: planned_threads
    resources:
        **REQUESTS,
    priority: priority
    group:
        batch
    conda:
        ENVIRONMENT
    shell:
        "{params.script:q} {params.job:q} {threads} > {log:q} 2>&1"


rule advise:
    """Aggregate the study of a user's table into its answer, tables, figures and page."""
    input:
        dataset=outputs_for("dataset"),
        folds=outputs_for("folds"),
        final=outputs_for("final"),
        points=outputs_for("points"),
    output:
        with_figures("{work}/report/advise.{dataset}-{digest}"),
    log:
        "{work}/logs/{dataset}-{digest}.log",
    params:
        script=script("advise.py"),
        job=settings("name", "protocol", "search"),
        captions=captions,
    threads: planned_threads
    resources:
        **REQUESTS,
    priority: priority
    group:
        batch
    conda:
        ENVIRONMENT
    shell:
        "{params.script:q} {params.job:q} {threads} > {log:q} 2>&1"
