"""What learners and methods share: the store of training rows, views of it, and their two protocols."""
