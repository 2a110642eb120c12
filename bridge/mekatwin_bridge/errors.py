"""What can go wrong on the Java side. Each message is one line."""


class BridgeError(RuntimeError):
    """Java gave no answer."""


class JavaUnavailable(BridgeError):
    """Java or a jar is missing, or the JVM does not start."""


class JavaError(BridgeError):
    """Java threw an exception, whose message this carries, or the JVM died."""


class JavaCrashed(JavaError):
    """The JVM died before it answered. The next use of the bridge starts a new one."""


class JavaTimeout(BridgeError):
    """Java did not answer within the time limit, and was ended."""
