"""Does an implementation give Java's scores? For the native twin, and for anyone's port."""
