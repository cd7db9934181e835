"""A round robin, also of a class's submissions. To follow one, read these in order:

1. `entries`: who takes part. For a submission, `submissions` finds the file with the player.
2. `planning`: tries out each user's player, and makes a job for each pair, seat and seed.
3. `playing`: referees each pair, and leaves a faulty player out.
4. `remote` and `host`: the two ends of the line between the referee and a user's player.
"""
