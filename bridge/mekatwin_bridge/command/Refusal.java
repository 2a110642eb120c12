package mekatwin.command;

/** A reason to end the command, in words that the user can be shown as they are. */
final class Refusal extends RuntimeException {
    Refusal(String message) {
        super(message);
    }
}
