"""What Weka does that decides scores, and that several learners or methods share."""
