"""The benchmark. To follow one job from the command to its score, read these in order:

1. `experiment`: the settings, checked.
2. `plan`: a `job` for each game, protocol, agent and seed.
3. `run`: hands each job that is left to `protocols.run_job`, and its result to the `store`.
4. `protocols`: trains the agent, as its entry in `learners` says, and has `tasks` score it.
5. `leaderboard`: the table of scores, from which come the `verdicts` and the means of the report.
"""
