"""Two known results about learners in games where both can gain."""

import argparse

import gym_matrixgames as mg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=20_000)
parser.add_argument("--matches", type=int, default=100)
options = parser.parse_args()
rounds, matches = options.rounds, options.matches

print("Independent Q-learners miss the best outcome of climbing (Claus and Boutilier, 1998).")
for learner in ("q_table(depth=0, gamma=0)", "planner"):
    run = mg.simulate(
        learner, learner, "climbing", rounds=rounds, matches=matches, seed=0, record=True
    )
    shares = run.joint_frequencies.mean(axis=0)
    print(f"  {learner}: {run.mean_payoffs.mean():.2f} per round, where 11 is possible.")
    print(f"    Rounds that paid 11: {shares[0, 0]:.1%}; 7: {shares[1, 1]:.1%}; ", end="")
    print(f"6: {shares[1, 2]:.1%}; 5: {shares[2, 2]:.1%}")

print("An extortioner takes three times the surplus that it gives (Press and Dyson, 2012).")
EXTORTIONER = "memory_one([11/13, 1/2, 7/26, 0])"
for learner in ("q_table", "memory_one([1, 1, 1, 1])"):
    run = mg.simulate(
        learner,
        EXTORTIONER,
        "prisoners_dilemma",
        rounds=rounds,
        matches=matches,
        seed=0,
        record=True,
    )
    # A surplus is what a side earns above 1, the payoff when both defect.
    own, theirs = run.mean_payoffs.mean(), run.opponent_mean_payoffs.mean()
    print(
        f"  {learner} cooperates in {run.joint_frequencies[:, 0].sum(axis=1).mean():.0%} of rounds."
    )
    ratio = (theirs - 1) / (own - 1)
    print(f"    It earns {own:.2f} to the other's {theirs:.2f}, a ratio of {ratio:.2f} in surplus.")
