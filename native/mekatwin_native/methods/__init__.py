"""Multi-label methods, which know their learners only by the protocol."""
