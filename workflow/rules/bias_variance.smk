# One job for each dataset, size and learner: every fold, and every half-sample of it.


use rule job as bias_variance with:
    output:
        "{work}/bias_variance/{job}.npz",
