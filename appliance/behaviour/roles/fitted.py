"""Written by `python -m tests.benchmarks.tune_roles`, from simulated games alone."""

# Log likelihood ratios for a second of each cue: chasing, tagging, tagged, reversing.
WEIGHTS = {
    "moves": (-0.49, -1.12, -1.59, -0.29),
    "runs": (-0.92, -0.85, -0.4, 0.5),
    "aims_at_anyone": (3.46, 3.85, 0.31, 0.95),
    "aims_at_the_near": (-0.35, -0.0, -0.14, 0.1),
    "aims_at_one_who_flees": (0.34, 0.71, 0.27, 0.64),
    "approaches": (1.38, 2.02, -0.68, -0.62),
    "accelerates_toward": (1.71, 2.06, 0.38, 0.66),
    "has_approached": (-0.27, 0.16, -0.82, -0.9),
    "near": (-0.22, -1.28, 0.32, -0.7),
    "near_move": (0.53, 0.92, 0.26, 0.33),
    "near_flee": (1.01, 2.22, -0.02, 1.92),
    "near_accelerate_away": (1.02, 1.18, 0.42, 1.12),
    "near_aim_back": (-2.8, -2.93, 0.35, -0.16),
    "all_keep_off": (-1.01, -0.95, -1.32, 0.2),
    "all_flee": (0.07, 0.15, 0.31, 0.65),
    "all_accelerate_away": (0.39, 0.5, 0.53, 0.46),
    "all_aim_back": (0.24, 0.17, -0.13, -0.05),
}
DYNAMICS = {
    "blur": 0.115,
    "lunge": 21.501,
    "tag": 10.195,
    "pass_on": 1.173,
    "miss": 1.871,
    "notice": 2.295,
    "react": 3.04,
    "unseen_tag": 0.017,
}
