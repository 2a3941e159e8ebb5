# The noisy-copies datasets pass through the ordinary rules. This one adds which copies each tree of a bag uses.


use rule job as copy_usage with:
    output:
        "{work}/copy_usage/{job}.npz",
