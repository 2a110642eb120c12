"""What can go wrong on the Java side. Each message is one line."""


class BridgeError(RuntimeError):
    """Java gave no answer. The other errors of the bridge derive from this one.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> issubclass(bridge.JavaTimeout, bridge.BridgeError)
    True
    """


class JavaUnavailable(BridgeError):
    """Java or a jar is missing or damaged, the JVM does not start, or the disk is full.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> try:
    ...     bridge.MLkNN(heap="1m").check()
    ... except bridge.JavaUnavailable:
    ...     print("Too small a heap.")
    Too small a heap.
    """


class JavaError(BridgeError):
    """Java threw an exception, whose message this carries, or is certain to.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> try:
    ...     bridge.Mulan(learner="MLKNN").check()
    ... except bridge.JavaError as error:
    ...     print(error)
    Java has no class MLKNN. Did you mean MLkNN?
    """


class JavaCrashed(JavaError):
    """The JVM died before it answered. The next use of the bridge starts a new one.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> issubclass(bridge.JavaCrashed, bridge.JavaError)
    True
    """


class JavaOutOfMemory(JavaCrashed):
    """The JVM ran out of memory, and was ended. A larger `heap` may help.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> issubclass(bridge.JavaOutOfMemory, bridge.JavaCrashed)
    True
    """


class JavaTimeout(BridgeError):
    """Java did not answer within the time limit, and was ended.

    Examples
    --------
    >>> from mekatwin import bridge
    >>> endless = bridge.Mulan(learner="RAkEL(LabelPowerset, 4, 2)", time_limit=0.1)
    >>> try:  # Three labels have no four pairs.
    ...     endless.fit([[0], [1]], [[0, 1, 1], [1, 0, 0]])
    ... except bridge.JavaTimeout as error:
    ...     print(error)
    Java did not answer within the time limit of 0.1 s.
    """
