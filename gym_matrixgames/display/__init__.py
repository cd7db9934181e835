"""Tables, terminals and figures, for whatever is to be shown."""
