"""Written by `python -m tests.benchmarks.tune_roles`, from simulated games alone."""

# Log likelihood ratios for a second of each cue: chasing, tagging and reversing.
WEIGHTS = {
    "moves": (-4.8, -4.15, -1.67),
    "runs": (0.92, 0.95, -0.52),
    "aims_at_anyone": (4.97, 5.06, 1.94),
    "aims_at_the_near": (0.34, 0.98, -0.58),
    "aims_at_one_who_flees": (-0.83, 0.01, 0.14),
    "approaches": (0.72, 1.98, -0.91),
    "accelerates_toward": (4.86, 5.27, 1.98),
    "has_approached": (0.72, 0.28, -1.29),
    "near": (-1.43, -2.53, -0.41),
    "near_move": (4.26, 3.0, -1.34),
    "near_flee": (2.35, 0.51, 0.86),
    "near_accelerate_away": (2.71, 3.14, 1.98),
    "near_aim_back": (-6.54, -6.19, -1.47),
    "all_keep_off": (-1.06, -0.77, -1.94),
    "all_flee": (-0.55, -0.72, 0.86),
    "all_accelerate_away": (0.85, 1.61, 0.93),
    "all_aim_back": (-2.79, -2.4, -0.74),
}
DYNAMICS = {
    "meeting": 0.791,
    "blur": 0.14,
    "lunge": 61.677,
    "tag": 1.326,
    "pass_on": 0.28,
    "miss": 3.046,
    "react": 1.411,
    "unseen_tag": 0.012,
    "doubt": 0.005,
}
