"""What derives from the declarations: their index, their list, and the parser of Java texts."""
