"""MEKA command lines and Mulan constructors, read into one tree and then built as native estimators."""
