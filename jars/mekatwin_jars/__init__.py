"""Which jars the bridge needs."""
