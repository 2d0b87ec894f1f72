"""Written by `python -m appliance.training.fit_roles`, from simulated games alone."""

# Log likelihood ratios for a second of each cue: chasing, tagging, tagged, reversing.
WEIGHTS = {
    "moves": (-0.88, -2.12, -2.71, -0.2),
    "runs": (-1.84, -1.66, -2.04, 0.9),
    "aims_at_anyone": (2.25, 3.67, -0.45, 1.67),
    "heads_for_anyone": (1.68, 2.02, 0.77, 1.09),
    "aims_at_one_who_flees": (0.97, 1.83, -0.0, 1.06),
    "approaches": (0.84, 1.83, -0.25, -1.86),
    "accelerates_toward": (2.52, 3.89, 0.42, 0.4),
    "has_approached": (-0.71, -0.23, -0.29, -1.93),
    "near": (-0.35, -1.0, 0.26, -1.35),
    "near_move": (0.34, 0.28, 0.63, -0.12),
    "near_flee": (0.94, 2.22, -0.16, 2.0),
    "near_accelerate_away": (1.53, 3.19, 0.04, 2.81),
    "near_aim_back": (-3.35, -3.94, -0.61, -0.33),
    "all_keep_off": (-1.74, -1.47, -1.56, -0.58),
    "all_flee": (0.44, -0.45, 0.65, 0.39),
    "all_accelerate_away": (0.01, 0.65, 0.41, 0.7),
    "all_aim_back": (0.19, -0.07, -0.22, -0.0),
}
DYNAMICS = {
    "blur": 0.103,
    "lunge": 47.281,
    "tag": 9.672,
    "pass_on": 0.171,
    "miss": 1.873,
    "notice": 1.789,
    "react": 3.14,
    "unseen_tag": 0.018,
}
