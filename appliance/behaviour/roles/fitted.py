"""Written by `python -m tests.benchmarks.tune_roles`, from simulated games alone."""

# Log likelihood ratios for a second of each cue: chasing, tagging, tagged, reversing.
WEIGHTS = {
    "moves": (-0.66, -1.88, -2.44, -0.23),
    "runs": (-1.52, -1.34, -1.79, 0.89),
    "aims_at_anyone": (3.86, 5.09, -0.06, 2.66),
    "aims_at_the_near": (-0.94, -0.47, -0.39, 0.35),
    "aims_at_one_who_flees": (1.11, 1.89, 0.08, 1.3),
    "approaches": (1.3, 2.29, -0.1, -1.42),
    "accelerates_toward": (2.36, 3.81, 0.49, 0.26),
    "has_approached": (-0.42, 0.2, -0.17, -1.42),
    "near": (-0.29, -1.12, 0.28, -1.16),
    "near_move": (0.38, 0.5, 0.55, -0.19),
    "near_flee": (0.82, 2.3, -0.28, 1.78),
    "near_accelerate_away": (1.4, 3.13, -0.06, 2.71),
    "near_aim_back": (-3.17, -3.88, -0.6, -0.37),
    "all_keep_off": (-1.83, -1.46, -1.78, -0.58),
    "all_flee": (0.48, -0.49, 0.64, 0.61),
    "all_accelerate_away": (-0.23, 0.44, 0.51, 0.93),
    "all_aim_back": (0.46, 0.16, -0.29, -0.09),
}
DYNAMICS = {
    "blur": 0.103,
    "lunge": 48.11,
    "tag": 9.087,
    "pass_on": 0.161,
    "miss": 1.841,
    "notice": 1.792,
    "react": 3.08,
    "unseen_tag": 0.018,
}
