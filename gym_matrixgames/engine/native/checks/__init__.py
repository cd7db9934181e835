"""Making sure that a user's class means the same compiled as it does in plain Python."""
