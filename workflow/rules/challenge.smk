# The second talk: random forest ranking and RLSC on the NIPS 2003 datasets.


use rule job as challenge with:
    output:
        "{work}/challenge/{job}.npz",
