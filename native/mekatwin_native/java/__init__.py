"""What the JDK does that decides scores: its random numbers, hash order, and exp, log and pow."""
