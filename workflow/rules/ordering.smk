# Order the features of one dataset on one fold's training rows. Forward selection has a job for each learner.


use rule job as order with:
    output:
        "{work}/order/{job}.npz",
    # Ahead of the points, which wait for them.
    priority: lambda wildcards: 1e6 + planned(wildcards).seconds


use rule job as compile with:
    output:
        touch("{work}/run/compile/{job}.done"),
